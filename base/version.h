#pragma once

#define WARPTUTOR_VERSION "0.1.0"

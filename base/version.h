#pragma once

#define WARPTUTOR_VERSION "0.2.0"

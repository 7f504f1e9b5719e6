// The filters, each of which works in place on device memory.
#pragma once

void brighten(unsigned char *pixels, int n, int amount);
void threshold(unsigned char *pixels, int n);

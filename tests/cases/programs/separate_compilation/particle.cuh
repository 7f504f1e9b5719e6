// A particle on a line, and the variables that both files share.
#ifndef PARTICLE_CUH
#define PARTICLE_CUH

struct Particle {
    int x, v;
    __device__ void advance();
};

extern __device__ int bounces;
extern __constant__ int wall;

#endif

// Moves a particle one step, turning it round at the walls.
#include "particle.cuh"

__device__ int bounces = 0;
__constant__ int wall;

__device__ void Particle::advance() {
    if (x + v < 0 || x + v > wall) {
        v = -v;
        atomicAdd(&bounces, 1);
    }
    x += v;
}

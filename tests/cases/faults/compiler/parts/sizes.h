#ifndef SIZES_H
#define SIZES_H
#include <string>
#define THREADS 256
inline int blocks_for(int n)
{
    return (n + THREADS - 1) / THREADS;
}
inline std::string describe(int n)
{
    return std::to_string(n).append(" elements");
}
#endif

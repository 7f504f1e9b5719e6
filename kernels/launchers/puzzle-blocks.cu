/* Launches several blocks, with a thread for each element. */

extern "C" void solve(const int *in, int *out, int blocks, int threads)
{
    twice<<<blocks, threads>>>(in, out);
}

// Draws the Mandelbrot set in fixed-point arithmetic, as text and as a PGM file.
#include <stdio.h>
#define W 64
#define H 24
#define ONE 4096

__global__ void mandelbrot(unsigned char *image, int limit)
{
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    long long cr = px * 3 * ONE / W - 2 * ONE, ci = py * 2 * ONE / H - ONE, x = 0, y = 0;
    int n = 0;
    while (n < limit && x * x + y * y <= 4LL * ONE * ONE) {
        long long t = (x * x - y * y) / ONE + cr;
        y = 2 * x * y / ONE + ci;
        x = t;
        n++;
    }
    image[py * W + px] = n;
}

int main()
{
    unsigned char image[H][W], *d;
    cudaMalloc((void **)&d, W * H);
    mandelbrot<<<dim3(W / 8, H / 8), dim3(8, 8)>>>(d, 63);
    cudaMemcpy(image, d, W * H, cudaMemcpyDeviceToHost);
    int total = 0;
    for (int y = 0; y < H; y++) {
        for (int x = 0; x < W; x++) {
            putchar(".,:-=+*#"[image[y][x] / 8]);
            total += image[y][x];
        }
        putchar('\n');
    }
    FILE *f = fopen("mandelbrot.pgm", "wb");
    if (!f) return 1;
    fprintf(f, "P5\n%d %d\n63\n", W, H);
    fwrite(image, 1, sizeof image, f);
    printf("%d iterations, %ld bytes written\n", total, ftell(f));
    fclose(f);
    cudaFree(d);
    return 0;
}

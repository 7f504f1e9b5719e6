// Totals sales by shop with Thrust, and counts the distinct amounts.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <iostream>

int main() {
    const int n = 2000;
    thrust::host_vector<int> hShop(n), hAmount(n);
    for (int i = 0; i < n; i++) {
        hShop[i] = (i * i + i / 3) % 7;
        hAmount[i] = i * 7919 % 613;
    }
    thrust::device_vector<int> shop = hShop, amount = hAmount, keys(7), totals(7);
    thrust::sort_by_key(shop.begin(), shop.end(), amount.begin());
    auto ends = thrust::reduce_by_key(shop.begin(), shop.end(), amount.begin(), keys.begin(), totals.begin());
    for (int k = 0; k < ends.first - keys.begin(); k++) std::cout << "shop " << keys[k] << ": " << totals[k] << "\n";

    thrust::sort(amount.begin(), amount.end());
    std::cout << "median " << amount[n / 2] << "\n";
    int distinct = thrust::unique(amount.begin(), amount.end()) - amount.begin();
    std::cout << distinct << " distinct amounts, the largest " << amount[distinct - 1] << std::endl;
    return 0;
}

// Joins sales with a price list, sorts them by three columns, and reports each store's figures, the median sale and the
// five largest, using only clx::algorithms.
//   sales_report [sales]
#include "support.hpp"

#include <clx/extras/algorithms.hpp>

#include <algorithm>
#include <compare>
#include <map>
#include <numeric>
#include <random>
#include <vector>

namespace {

struct sale {
    cl_int store, day, product, quantity;
};
CLX_STRUCT(sale, store, day, product, quantity)

// Without a comparator, structs are sorted by their members, in this order.
struct line {
    cl_int store, day, cents;
    auto operator<=>(const line&) const = default;
};
CLX_STRUCT(line, store, day, cents)

constexpr std::size_t store_count = 6;
constexpr std::size_t top_count = 5;

struct tables {
    std::vector<sale> sales;
    /// The price list, sorted by product.
    std::vector<cl_int> products, prices;
};

struct report {
    std::vector<line> lines;
    /// For each store. A median is the upper one, or 0 for a store without sales.
    std::vector<cl_long> totals;
    std::vector<cl_int> medians;
    cl_int median = 0;
    /// The indices in `lines` of the largest amounts.
    std::vector<cl_uint> top_indices;
    bool operator==(const report&) const = default;
};

/// Returns `sale_count` random sales. Store 0 has none, and some products, but not the first sale's, have no price.
tables make_random_tables(std::size_t sale_count) {
    std::minstd_rand random(std::random_device{}());
    const auto draw = [&](int min, int max) { return std::uniform_int_distribution<int>(min, max)(random); };
    tables data;
    for (int product = 0; product < 1000; product += draw(1, 2)) {
        data.products.push_back(product);
        data.prices.push_back(draw(99, 19999));
    }
    while (data.sales.size() < sale_count)
        data.sales.push_back(
            {draw(1, draw(1, store_count - 1)), draw(1, 365), data.sales.empty() ? 0 : draw(0, 1010), draw(1, 20)});
    return data;
}

clx::result<report> compute_on_device(const clx::context& context, const clx::queue& queue, const tables& data) {
    CLX_TRY_ASSIGN(auto algorithms, clx::algorithms::create(context));
    CLX_TRY_ASSIGN(const auto sales, clx::buffer<sale>::create(context, data.sales));
    CLX_TRY_ASSIGN(const auto products, clx::buffer<cl_int>::create(context, data.products));
    CLX_TRY_ASSIGN(const auto prices, clx::buffer<cl_int>::create(context, data.prices));

    // The join finds each sale's row of the price list, and drops the sales that have none. The search leaves out
    // the last row, so that every result is a valid index.
    const clx::computed<cl_int> sold_products(sales.size(), "sales[i].product", clx::arg("sales", sales));
    CLX_TRY_ASSIGN(const auto rows, clx::buffer<cl_uint>::create(context, sales.size()));
    CLX_TRY(algorithms.lower_bound(queue, clx::part(products, 0, products.size() - 1), sold_products, rows));
    const clx::computed<line> priced(sales.size(), "(line){s[i].store, s[i].day, s[i].quantity * prices[rows[i]]}",
                                     clx::arg("s", sales), clx::arg("prices", prices), clx::arg("rows", rows));
    CLX_TRY_ASSIGN(const auto joined, clx::buffer<line>::create(context, sales.size()));
    CLX_TRY_ASSIGN(const std::size_t line_count,
                   algorithms.copy_if(queue, priced, joined, "products[rows[i]] == sold[i]", clx::arg("rows", rows),
                                      clx::arg("products", products), clx::arg("sold", sold_products)));
    const clx::part lines(joined, 0, line_count);
    CLX_TRY(algorithms.sort(queue, lines));

    report figures;
    const clx::computed<cl_int> stores(line_count, "lines[i].store", clx::arg("lines", lines));
    const clx::computed<cl_int> amounts(line_count, "lines[i].cents", clx::arg("lines", lines));
    CLX_TRY_ASSIGN(figures.median, algorithms.nth_element(queue, amounts, line_count / 2));
    CLX_TRY_ASSIGN(const auto top_amounts, clx::buffer<cl_int>::create(context, std::min(top_count, line_count)));
    CLX_TRY_ASSIGN(const auto top_indices, clx::buffer<cl_uint>::create(context, top_amounts.size()));
    CLX_TRY(algorithms.top_k(queue, amounts, top_amounts, top_indices, clx::descending));

    // The lines of each store are a segment.
    CLX_TRY_ASSIGN(const auto offsets, clx::buffer<cl_uint>::create(context, store_count + 1));
    CLX_TRY(algorithms.lower_bound(queue, stores, clx::computed<cl_int>(offsets.size(), "i"), offsets));
    CLX_TRY_ASSIGN(const auto totals, clx::buffer<cl_long>::create(context, store_count));
    CLX_TRY(algorithms.segmented_reduce(queue, offsets, amounts, totals));
    CLX_TRY_ASSIGN(const auto sorted, clx::buffer<cl_int>::create(context, line_count));
    CLX_TRY(algorithms.transform(queue, lines, sorted, "x.cents"));
    CLX_TRY(algorithms.segmented_sort(queue, offsets, sorted));
    CLX_TRY_ASSIGN(const auto medians, clx::buffer<cl_int>::create(context, store_count));
    CLX_TRY(algorithms.transform(queue, clx::part(offsets, 0, store_count), clx::part(offsets, 1), medians,
                                 "x < y ? sorted[x + (y - x) / 2] : 0", clx::arg("sorted", sorted)));

    figures.lines.resize(line_count);
    CLX_TRY(joined.read(queue, figures.lines));
    CLX_TRY_ASSIGN(figures.totals, totals.read(queue));
    CLX_TRY_ASSIGN(figures.medians, medians.read(queue));
    CLX_TRY_ASSIGN(figures.top_indices, top_indices.read(queue));
    return figures;
}

cl_int get_median(std::vector<cl_int> amounts) {
    std::sort(amounts.begin(), amounts.end());
    return amounts.empty() ? 0 : amounts[amounts.size() / 2];
}

report compute_on_host(const tables& data) {
    std::map<cl_int, cl_int> prices;
    for (std::size_t row = 0; row < data.products.size(); ++row) prices[data.products[row]] = data.prices[row];
    report figures;
    for (const sale& entry : data.sales)
        if (prices.contains(entry.product))
            figures.lines.push_back({entry.store, entry.day, entry.quantity * prices[entry.product]});
    std::sort(figures.lines.begin(), figures.lines.end());

    std::vector<cl_int> amounts;
    std::vector<std::vector<cl_int>> store_amounts(store_count);
    for (const line& entry : figures.lines) {
        figures.top_indices.push_back(static_cast<cl_uint>(amounts.size()));
        amounts.push_back(entry.cents);
        store_amounts[static_cast<std::size_t>(entry.store)].push_back(entry.cents);
    }
    for (const std::vector<cl_int>& group : store_amounts) {
        figures.totals.push_back(std::accumulate(group.begin(), group.end(), cl_long{0}));
        figures.medians.push_back(get_median(group));
    }
    figures.median = get_median(amounts);
    std::stable_sort(figures.top_indices.begin(), figures.top_indices.end(),
                     [&](cl_uint a, cl_uint b) { return amounts[a] > amounts[b]; });
    figures.top_indices.resize(std::min(top_count, amounts.size()));
    return figures;
}

void print_report(const report& figures) {
    std::printf("%zu sales have a price, and their median is %d cents\n", figures.lines.size(), figures.median);
    for (std::size_t store = 0; store < store_count; ++store)
        std::printf("store %zu: total %12lld, median %6d\n", store, static_cast<long long>(figures.totals[store]),
                    figures.medians[store]);
    for (const cl_uint index : figures.top_indices) {
        const line& entry = figures.lines[index];
        std::printf("top sale: %6d in store %d on day %d\n", entry.cents, entry.store, entry.day);
    }
}

clx::result<int> run(int argc, char** argv) {
    CLX_TRY_ASSIGN(const std::size_t count, example::parse_size_argument(argc, argv, 1, 200003));
    if (count == 0 || count > 100000000) return clx::error(CL_INVALID_VALUE, "sales must be from 1 to 100000000");
    CLX_TRY_ASSIGN(const auto context, clx::context::create());
    CLX_TRY_ASSIGN(const auto queue, clx::queue::create(context));
    CLX_TRY(example::print_device(queue.device()));

    const tables data = make_random_tables(count);
    CLX_TRY_ASSIGN(const report actual, compute_on_device(context, queue, data));
    if (actual != compute_on_host(data)) {
        std::fprintf(stderr, "the device's report differs from the host's\n");
        return 1;
    }
    print_report(actual);
    std::printf("the report is correct\n");
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    return example::get_exit_status(run(argc, argv));
}

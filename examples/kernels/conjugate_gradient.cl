// The steps of a conjugate-gradient solver. Its scalars stay on the device, each in a buffer of one element.
typedef float real;
typedef uint index_t;

typedef struct {
    index_t rows;
    real shift; // added to the diagonal
} parameters;

// y = (A + shift I) x, for a matrix in compressed sparse rows.
kernel void multiply(parameters system, global const index_t* starts, global const index_t* columns,
                     global const real* values, global const real* x, global real* y) {
    const index_t row = get_global_id(0);
    if (row >= system.rows) return;
    real sum = system.shift * x[row];
    for (index_t j = starts[row]; j < starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

// Once the solution is exact, the numerator and the denominator are both 0.
real divide_or_zero(global const real* numerator, global const real* denominator) {
    return *denominator != 0 ? *numerator / *denominator : 0;
}

// Moves the solution along the direction `p`, whose image is `ap`, and the residual with it.
kernel void advance(global const real* rr, global const real* pap, global const real* p, global const real* ap,
                    global real* x, global real* r) {
    const size_t i = get_global_id(0);
    const real alpha = divide_or_zero(rr, pap);
    x[i] += alpha * p[i];
    r[i] -= alpha * ap[i];
}

// Updates the search direction `p`.
kernel void update_direction(global const real* rr_next, global const real* rr, global const real* r, global real* p) {
    const size_t i = get_global_id(0);
    p[i] = r[i] + divide_or_zero(rr_next, rr) * p[i];
}

// This file includes no header, so the module must supply all that clx's templates need of the standard library.
import clx;

/// Returns the second greatest of the squares of 0 to 4, scaled by a kernel.
float compute_with_import_only(const clx::queue& queue) {
    const auto context = queue.context().value();
    auto algorithms = clx::algorithms::create(context).value();
    const auto squares = clx::buffer<float>::create(context, {0, 0, 0, 0, 0}).value();
    algorithms.transform(queue, clx::computed<float>(5, "i"), squares, "x * x").value();
    algorithms.sort(queue, squares, clx::descending).value();

    const char* const source = "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }";
    auto scale = clx::kernel::create(clx::program::build(context, source).value(), "scale").value();
    scale.launch(queue, squares.size(), squares, 2.0F).value();
    return squares.read(queue).value()[1];
}

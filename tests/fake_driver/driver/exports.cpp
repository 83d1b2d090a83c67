// Exports the functions under their own names, so that the driver can replace the OpenCL library itself. With
// FAKE_OLD_LIBRARY it exports only those of OpenCL 1.2.
#include "function_table.hpp"
#include "opencl.hpp"

#include <tuple>

namespace {

template <class R, class... Parameters>
std::tuple<R, Parameters...> get_signature_types(R(CL_API_CALL*)(Parameters...));

template <class Function, std::size_t Index>
using signature_type = std::tuple_element_t<Index, decltype(get_signature_types(Function()))>;

} // namespace

#define FAKE_PARAMETERS_1(f) signature_type<f, 1> p0
#define FAKE_PARAMETERS_2(f) FAKE_PARAMETERS_1(f), signature_type<f, 2> p1
#define FAKE_PARAMETERS_3(f) FAKE_PARAMETERS_2(f), signature_type<f, 3> p2
#define FAKE_PARAMETERS_4(f) FAKE_PARAMETERS_3(f), signature_type<f, 4> p3
#define FAKE_PARAMETERS_5(f) FAKE_PARAMETERS_4(f), signature_type<f, 5> p4
#define FAKE_PARAMETERS_6(f) FAKE_PARAMETERS_5(f), signature_type<f, 6> p5
#define FAKE_PARAMETERS_7(f) FAKE_PARAMETERS_6(f), signature_type<f, 7> p6
#define FAKE_PARAMETERS_8(f) FAKE_PARAMETERS_7(f), signature_type<f, 8> p7
#define FAKE_PARAMETERS_9(f) FAKE_PARAMETERS_8(f), signature_type<f, 9> p8
#define FAKE_PARAMETERS_10(f) FAKE_PARAMETERS_9(f), signature_type<f, 10> p9
#define FAKE_PARAMETERS_11(f) FAKE_PARAMETERS_10(f), signature_type<f, 11> p10
#define FAKE_PARAMETERS_12(f) FAKE_PARAMETERS_11(f), signature_type<f, 12> p11
#define FAKE_PARAMETERS_13(f) FAKE_PARAMETERS_12(f), signature_type<f, 13> p12
#define FAKE_PARAMETERS_14(f) FAKE_PARAMETERS_13(f), signature_type<f, 14> p13

#define FAKE_ARGUMENTS_1 p0
#define FAKE_ARGUMENTS_2 FAKE_ARGUMENTS_1, p1
#define FAKE_ARGUMENTS_3 FAKE_ARGUMENTS_2, p2
#define FAKE_ARGUMENTS_4 FAKE_ARGUMENTS_3, p3
#define FAKE_ARGUMENTS_5 FAKE_ARGUMENTS_4, p4
#define FAKE_ARGUMENTS_6 FAKE_ARGUMENTS_5, p5
#define FAKE_ARGUMENTS_7 FAKE_ARGUMENTS_6, p6
#define FAKE_ARGUMENTS_8 FAKE_ARGUMENTS_7, p7
#define FAKE_ARGUMENTS_9 FAKE_ARGUMENTS_8, p8
#define FAKE_ARGUMENTS_10 FAKE_ARGUMENTS_9, p9
#define FAKE_ARGUMENTS_11 FAKE_ARGUMENTS_10, p10
#define FAKE_ARGUMENTS_12 FAKE_ARGUMENTS_11, p11
#define FAKE_ARGUMENTS_13 FAKE_ARGUMENTS_12, p12
#define FAKE_ARGUMENTS_14 FAKE_ARGUMENTS_13, p13

#define FAKE_FORWARD(name, slot, min_version, arity)                                                                   \
    signature_type<decltype(&name), 0> CL_API_CALL name(FAKE_PARAMETERS_##arity(decltype(&name))) {                    \
        return reinterpret_cast<decltype(&name)>(fake_driver::get_dispatch_table()[slot])(FAKE_ARGUMENTS_##arity);     \
    }

FAKE_FUNCTIONS_1_2(FAKE_FORWARD)
#ifndef FAKE_OLD_LIBRARY
FAKE_NEWER_FUNCTIONS(FAKE_FORWARD)
#endif

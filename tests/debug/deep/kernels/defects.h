// The defects that a kernel's last argument injects. A comment in brackets marks a line that a test expects.
enum defect {
    no_defect,
    missing_barrier,
    misplaced_barrier,
    plain_addition,
    shared_element,
    partial_barrier,
    other_barrier,
    unawaited_copy,
    past_local,
    past_private,
    past_buffer,
    unset_local,
    unset_private,
    // The host makes these two: it gives the output as the input, or too small a `local` argument.
    in_place,
    small_argument
};

# gpu-figures.sh FILE.cl: compiles a program for each GPU, inside the root that ports.sh unpacks. For each kernel
# it prints the program, the kernel, the GPU, and the metrics that docs/tested.md explains.
set -euo pipefail
file=$1

# Spilled bytes are a work-item's whole scratch memory. Occupancy is in waves for each SIMD.
print_amd_metrics() {
    clang-21 -x cl -cl-std=CL1.2 -O3 -target amdgcn-amd-amdhsa "-mcpu=$1" -S "$file" -o - | mawk -v "gpu=$1" '
        $1 == ".amdhsa_kernel" { kernel = $2 }
        $2 == "ScratchSize:" { spilled = $3 }
        $2 == "LDSByteSize:" { local = $3 }
        $2 == "Occupancy:" { print kernel, gpu, spilled, $3, local }'
}

# Spilled bytes are those of a hardware thread, which runs 16 or 32 work-items. Occupancy is in threads for each vector
# engine. The compiler reports the register limit, and eight engines share 128 KiB of local memory.
print_battlemage_metrics() {
    local ocloc=(/usr/bin/ocloc-*)
    "${ocloc[0]}" compile -q -device bmg -file "$file" -out_dir "$output_directory" \
        -output program -output_no_suffix >&2
    tr '\0' '\n' <"$output_directory/program.bin" | mawk '
        $1 == "-" && $2 == "name:" { kernel = $3; spilled = local = private = 0 }
        $1 == "required_work_group_size:" { group_size = $3 + 0 }
        $1 == "simd_size:" { width = $2 }
        $1 == "slm_size:" { local = $2 }
        $1 == "spill_size:" { spilled = $2 }
        $1 == "private_size:" { private = $2 }
        $1 == "eu_thread_count:" { threads = $2 }
        $1 == "payload_arguments:" {
            max_threads = local == 0 ? threads : int(int(131072 / local) * group_size / width / 8)
            print kernel, "bmg", spilled, max_threads < threads ? max_threads : threads, local, private
        }'
}

# The metrics are cached by source hash inside the root, so replacing its compilers invalidates them.
hash=$(cat "$0" "$file" | sha256sum)
output_directory=/home/figures/${hash%% *}
if [[ ! -f $output_directory/figures ]]; then
    mkdir -p "$output_directory"
    {
        print_amd_metrics gfx90a
        print_amd_metrics gfx1100
        print_battlemage_metrics
    } >"$output_directory/figures.partial"
    mv "$output_directory/figures.partial" "$output_directory/figures"
fi
mawk -v "program=$(basename "$file" .cl)" '{ print program, $0 }' "$output_directory/figures"

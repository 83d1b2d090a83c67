# clx in subprojects/clx. run.cmake copies it there, and the programs beside this file.
project('consumer', 'cpp', default_options: ['cpp_std=c++20'])

clx = dependency('clx', version: '>=1.0')
compiled = [dependency('clx-compiled'), dependency('clx-debug')]
foreach name, dependencies : {'sort_header_only': clx, 'sort_compiled': compiled}
  test(name, executable(name, 'sort.cpp', dependencies: dependencies), env: {'CLX_CHECK': '1'}, timeout: 600)
endforeach

foreach name : ['clx-dynamic', 'clx-compiled-dynamic']
  loading = executable(name, 'loading.cpp', dependencies: dependency(name),
                       cpp_args: '-DPACKAGE_VERSION="@0@"'.format(clx.version()))
  test(name, loading, env: {'CLX_OPENCL_LIBRARY': meson.current_build_dir() / 'no_such_library'})
endforeach

# clx as a Meson subproject. Each dependency matches the CMake target of the same name.
project('clx', 'cpp', license: 'MIT', meson_version: '>=0.62')

config = import('fs').read('include/clx/config.hpp')
version_parts = []
foreach part : ['MAJOR', 'MINOR', 'PATCH']
  version_parts += config.split('#define CLX_VERSION_@0@ '.format(part))[1].split()[0]
endforeach
version = '.'.join(version_parts)

opencl = dependency('OpenCL', include_type: 'system', required: false,
                    not_found_message: 'Without it, only clx-dynamic and clx-compiled-dynamic can be used.')

dl = host_machine.system() in ['linux', 'android'] ? [dependency('dl')] : []

headers = declare_dependency(include_directories: 'include')
linked = [headers, opencl]
dynamic = [headers, dl, opencl.partial_dependency(compile_args: true, includes: true),
           declare_dependency(compile_args: '-DCLX_RUNTIME_LOADING')]

# These are sources, not libraries, because they need the settings of the target that uses them.
compiled = declare_dependency(sources: files('src/clx.cpp', 'src/algorithms.cpp'),
                              compile_args: ['-DCLX_SEPARATE_COMPILATION', '-DCLX_SEPARATE_ALGORITHMS'])
debug = declare_dependency(sources: files('src/debug.cpp'), dependencies: dl)

# CLX_CHECK=deep runs clx-replay. Only a machine with Oclgrind can use it, so elsewhere it is built only on request.
if opencl.found() and host_machine.system() != 'windows'
  embedded = configuration_data()
  foreach name : ['builtin_overrides', 'image_checks']
    embedded.set(name, import('fs').read('tools/replay/@0@.cl'.format(name)))
  endforeach
  replay = executable('clx-replay', 'tools/replay/main.cpp',
                      configure_file(input: 'tools/replay/embedded_sources.cpp.in', output: 'embedded_sources.cpp',
                                     configuration: embedded),
                      dependencies: linked, cpp_args: '-std=c++23',
                      override_options: ['cpp_std=none', 'optimization=0', 'b_sanitize=none', 'werror=false'],
                      build_by_default: find_program('oclgrind', required: false).found())
  alias_target('clx_replay', replay)
  debug = [debug, declare_dependency(compile_args: '-DCLX_DETAIL_REPLAY_PATH="@0@"'.format(replay.full_path()))]
endif

provided = {'clx-dynamic': dynamic, 'clx-compiled-dynamic': [dynamic, compiled], 'clx-debug': debug}
if opencl.found()
  provided += {'clx': linked, 'clx-compiled': [linked, compiled]}
endif
foreach name, components : provided
  meson.override_dependency(name, declare_dependency(dependencies: components, version: version))
endforeach

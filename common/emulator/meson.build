# CUDA on the CPU. Defines emulator_found and emulator_missing; if found, also the compiler driver
# `emucc`, and `emulator_depends`, which must be built before it is used.

emulator_cpp = meson.get_compiler('cpp')
boost_context = emulator_cpp.find_library(
  'boost_context',
  has_headers: 'boost/context/detail/fcontext.hpp',
  required: false,
)
# Conda names its binutils after the platform, and says so in these variables.
binutils = {}
foreach tool : ['objcopy', 'addr2line']
  binutils += {tool: find_program(tool, host_machine.cpu() + '-conda-linux-gnu-' + tool, required: false)}
endforeach

emulator_missing = ''
if host_machine.system() != 'linux'
  emulator_missing = 'the emulator needs Linux; use WSL or the dev container (docs/setup.md)'
elif not boost_context.found()
  emulator_missing = 'Boost.Context is not installed (Debian and Ubuntu: libboost-context-dev)'
elif not binutils['objcopy'].found() or not binutils['addr2line'].found()
  emulator_missing = 'objcopy or addr2line is not installed (Debian and Ubuntu: binutils)'
endif
emulator_found = emulator_missing == ''
if not emulator_found
  subdir_done()
endif

# Without OpenMP a program's pragmas are still understood, and it runs on one thread.
has_openmp = dependency('openmp', language: 'cpp', required: false).found()
compiler_words = []
foreach word : emulator_cpp.cmd_array()
  compiler_words += word.endswith('ccache') ? [] : [word]
endforeach
emucc_config = configuration_data()
foreach name, words : {
  'COMPILER': compiler_words,
  'OBJCOPY': [binutils['objcopy'].full_path()],
  'ADDR2LINE': [binutils['addr2line'].full_path()],
  'OPENMP_FLAG': [has_openmp ? '-fopenmp' : '-fopenmp-simd'],
  'LINK_FLAGS': get_option('cpp_link_args') + ['-lboost_context', '-pthread'] + (has_openmp ? ['-fopenmp'] : []),
  'SOURCE_HEADERS': [meson.current_source_dir() / 'include'],
}
  emucc_config.set(name, 'R"word(' + ')word", R"word('.join(words) + ')word"')
endforeach
configure_file(input: 'driver/config.hpp.in', output: 'config.hpp', configuration: emucc_config)

# A student waits for this build, so the files are compiled in a few batches that share headers.
emulator_options = ['cpp_std=c++20', 'debug=false', 'unity=on']

translator_sources = files(
  'translator/calls.cpp',
  'translator/kernels.cpp',
  'translator/source.cpp',
  'translator/support.cpp',
  'translator/translate.cpp',
  'translator/variables.cpp',
)
emucc = executable(
  'emucc',
  translator_sources,
  'driver/diagnostics.cpp',
  'driver/emucc.cpp',
  'driver/system.cpp',
  'driver/toolchain.cpp',
  override_options: emulator_options + ['optimization=g', 'unity_size=10'],
  install: not meson.is_subproject(),
)

# The first batch holds what runs for every access, so that it can be inlined as a whole.
emulator_runtime = static_library(
  'emulator',
  'checker/watcher.cpp',
  'checker/races.cpp',
  'checker/hooks.cpp',
  'checker/order.cpp',
  'checker/shadow.cpp',
  'profiler/counter.cpp',
  'profiler/request.cpp',
  'runtime/atomics.cpp',
  'runtime/block.cpp',
  'runtime/fibers.cpp',
  'runtime/launch.cpp',
  'runtime/matrices.cpp',
  'runtime/pipeline.cpp',
  'runtime/textures.cpp',
  'runtime/warps.cpp',
  link_whole: static_library(
    'emulator-rest',
    'checker/host.cpp',
    'checker/suspects.cpp',
    'checker/wording.cpp',
    'profiler/profile.cpp',
    'report/executable.cpp',
    'report/findings.cpp',
    'report/sites.cpp',
    'report/text.cpp',
    'runtime/api_arrays.cpp',
    'runtime/api_copies.cpp',
    'runtime/api_device.cpp',
    'runtime/api_launch.cpp',
    'runtime/api_memory.cpp',
    'runtime/api_streams.cpp',
    'runtime/errors.cpp',
    'runtime/library.cpp',
    'runtime/memory.cpp',
    'runtime/memory_guard.cpp',
    'runtime/pool.cpp',
    'runtime/process.cpp',
    'runtime/queue.cpp',
    'runtime/settings.cpp',
    'runtime/signals.cpp',
    include_directories: 'include',
    cpp_args: '-ftls-model=initial-exec',
    override_options: emulator_options + ['optimization=g', 'unity_size=30'],
  ),
  include_directories: 'include',
  cpp_args: ['-ftls-model=initial-exec', '-fPIE'],
  pic: false,
  override_options: emulator_options + ['optimization=2', 'unity_size=30'],
  install: not meson.is_subproject(),
  install_dir: 'lib/thread-by-thread',
)

emulator_depends = [emulator_runtime]
if emulator_cpp.get_id() == 'gcc'
  emulator_depends += custom_target(
    input: configure_file(input: 'driver/prelude.h', output: 'prelude.h', copy: true),
    output: 'prelude.h.gch',
    depfile: 'prelude.h.d',
    command: [emucc, '--precompile', '--depfile', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
  )
endif

if not meson.is_subproject()
  install_subdir('include', install_dir: 'include/thread-by-thread/emulator', strip_directory: true)
endif

project('portinfo', 'c', meson_version: '>=0.55',
        default_options: ['c_std=gnu11', 'warning_level=2'])

# kfeat is asked at every build, with this build's compiler and flags, so that an upgrade of the
# libraries is noticed. It rewrites the header only when an answer changes.
config = custom_target('kfeat_config.h',
  output: 'kfeat_config.h',
  command: [
    find_program(get_option('kfeat')), 'configure', '--probes', 'verbs', '-o', '@OUTDIR@',
    'CC=' + ' '.join(meson.get_compiler('c').cmd_array()),
    'CFLAGS=' + ' '.join(get_option('c_args')),
  ],
  build_always_stale: true)

executable('portinfo', 'main.c', 'paths.c', 'port.c', 'send.c', config,
  dependencies: [dependency('libibverbs'), dependency('libibumad')],
  install: true)

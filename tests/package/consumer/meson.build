project('consumer', 'c', default_options: ['buildtype=release'])
executable('yax', 'yax.c', dependencies: dependency('einkorn'))
executable('yax_static', 'yax.c', dependencies: dependency('einkorn', static: true))
executable('vector', 'vector.c', dependencies: dependency('einkorn-vector'))

project('sorter', 'c', default_options: ['buildtype=release'])
sort = static_library('sort', 'lib/sort.c', 'lib/numbers.c')
executable('main', 'main.c', link_with: sort)
executable('other', 'other.c', link_with: sort)

AC_INIT([sorter], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_RANLIB
AC_CONFIG_FILES([Makefile lib/Makefile])
AC_OUTPUT

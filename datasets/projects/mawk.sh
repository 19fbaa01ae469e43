# shellcheck shell=bash disable=SC2034,SC2154 # recipe.sh sets and reads the variables
# mawk runs mawk.awk, a report on a web server's log.
package=mawk

setup() {
  rm -rf configured && cp -a upstream configured
  (cd configured && ./configure -q CC=clang-19 && touch parse.[ch] array.[ch] && make -s scancode.c)
  cp "$here/projects/mawk.awk" inputs/main.awk
  for input in 1 2 3; do
    awk -v input=$input 'function random(limit) { return int((state = (state * 75 + 74) % 65537) / 7) % limit }
      BEGIN {
        state = input
        split("GET GET GET POST PUT", methods); split("200 200 200 200 301 404 500", codes)
        split("news shop api/v2 static/img Help", areas); split(".html .png .json ?q=a%20b&page=2 /", endings)
        for (i = 0; i < 16000; i++)
          printf "10.%d.%d.%d - user%d [%02d/Mar/2020:%02d:%02d:%02d] \"%s /%s/item%d%s HTTP/1.1\" %d %d\n",
            random(2), random(4 * input), random(50), random(300), 1 + random(28), random(24), random(60), random(60),
            methods[1 + random(5)], areas[1 + random(5)], random(200 * input), endings[1 + random(2 + (input + 1) % 3 + 1)],
            codes[1 + random(7)], random(9000)
      }' >"inputs/$input.log"
  done
}

build() {
  cp -a "$dir"/configured/. .
  make -s mawk CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="${LDFLAGS#"$CFLAGS"}"
  mv mawk a.out
}

workload() { arguments=(-W random=1 -f main.awk "$1.log"); }

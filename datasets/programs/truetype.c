/* stb_truetype: pack a font atlas, draw glyphs and distance fields, and compress the atlas. */
#include <stdio.h>
#include <string.h>
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_rect_pack.h>
#define STB_DXT_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_dxt.h>
#include <stb/stb_truetype.h>

enum { SIDE = 1024, GLYPHS = 600 };
static unsigned char file[1 << 21], atlas[SIDE * SIDE];
static stbtt_packedchar packed[GLYPHS];

static unsigned long draw(const stbtt_fontinfo *font, int letter, float height)
{
    int width = 0, rows = 0;
    float scale = stbtt_ScaleForPixelHeight(font, height);
    unsigned char *pixels = letter % 16 ? stbtt_GetCodepointBitmap(font, scale, scale, letter, &width, &rows, 0, 0)
                                        : stbtt_GetCodepointSDF(font, scale, letter, 2, 128, 16, &width, &rows, 0, 0);
    unsigned long sum = stbtt_GetCodepointKernAdvance(font, letter, letter + 1) & 0xff;
    for (int i = 0; pixels && i < width * rows; i++)
        sum += pixels[i];
    free(pixels);
    return sum;
}

int main(int argc, char **argv)
{
    int seed = argc > 1 ? atoi(argv[1]) : 1;
    FILE *in = fopen("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "rb");
    stbtt_fontinfo font;
    stbtt_pack_context pack;
    if (!in || !fread(file, 1, sizeof file, in) || !stbtt_InitFont(&font, file, 0))
        return 1;
    stbtt_PackBegin(&pack, atlas, SIDE, SIDE, 0, 1, NULL);
    stbtt_PackSetOversampling(&pack, 2, 2);
    stbtt_PackFontRange(&pack, file, 0, 18 + seed, 32, GLYPHS, packed);
    stbtt_PackEnd(&pack);
    unsigned long sum = 0;
    for (int i = 0; i < 4000; i++)
        sum += draw(&font, 33 + (i * 7 + seed) % 1200, 12 + i % 13);
    for (int i = 0; i < SIDE * SIDE / 2; i += 64) {
        unsigned char block[16];
        stb_compress_dxt_block(block, atlas + i, 1, STB_DXT_HIGHQUAL);
        sum += block[9];
    }
    printf("%lu\n", sum);
    return 0;
}

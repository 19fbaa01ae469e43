#include "notebooks-export/pictures/caption.h"

enum { CAPTION_LINE = 105 };

char *caption_spec(const struct setting *setting)
{
    struct setting shown = *setting;
    for (uint32_t i = 0; i < setting_param_count(setting); i++) {
        const char *text =
            setting_param(setting, i)->kind == PARAM_TEXT ? param_text(setting->values[i]) : "";
        bool named = setting->named && setting->values[i] == setting->named->setting.values[i];
        g_autofree char *name = g_path_get_basename(text);
        if (strchr(text, '/') && !named)
            shown.values[i] = param_from_text(name);
    }
    g_autofree char *spec = setting_spec(&shown), *name = g_path_get_basename(setting_name(setting));
    return g_strconcat(name, spec + strlen(setting_name(setting)), NULL);
}

void caption_append(GString *html, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n"), end = MIN(length, CAPTION_LINE);
        while (end < length && end > 1 && !strchr(" ,", text[end - 1]))
            end--;
        end = end > 1 ? end : length;
        g_autofree char *line = g_strndup(text, end);
        g_string_append(picture_html_text(html, line), CAPTION_BREAK);
        text += end + (text[end] == '\n');
    }
}

void caption_set(struct picture *picture, const struct picture_style *style, const char *title,
                 const char *legend)
{
    if (!style->title && !style->legend)
        return;
    g_autofree char *html =
        g_strconcat(" ", CAPTION_BREAK, style->title ? title : "", style->legend ? legend : "", NULL);
    picture_html_label(picture->graph, html);
    picture_set(picture->graph, "fontsize", "11");
    picture_set(picture->graph, "labelloc", "b");
    picture_set(picture->graph, "labeljust", "l");
}

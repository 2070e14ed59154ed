/* Tabs and line ends are written as references, so that no reader normalises them. */
#include "formats/xml_writer.h"

#include <string.h>

/* What stands for the character at `text`, or NULL if it stands for itself. */
static const char *replacement(const char *text, size_t *length)
{
    static const char SPECIAL[] = "<>&\"\t\n\r";
    static const char *const REFERENCES[] = {"&lt;", "&gt;",  "&amp;", "&quot;",
                                             "&#9;", "&#10;", "&#13;"};
    const bool is_noncharacter = text[0] == '\xEF' && text[1] == '\xBF' &&
                                 (text[2] == '\xBE' || text[2] == '\xBF'); /* U+FFFE, U+FFFF */
    const char *special = strchr(SPECIAL, *text);
    *length = is_noncharacter ? 3 : 1;
    if (special)
        return REFERENCES[special - SPECIAL];
    return is_noncharacter || (uint8_t)*text < ' ' ? " " : NULL;
}

static void write_escaped(struct buffer *out, const char *text)
{
    const char *unwritten = text;
    for (size_t length; *text; text += length) {
        const char *instead = replacement(text, &length);
        if (instead) {
            buffer_append(out, unwritten, (size_t)(text - unwritten));
            buffer_append_text(out, instead);
            unwritten = text + length;
        }
    }
    buffer_append_text(out, unwritten);
}

void xml_write_start_tag(struct buffer *out, const struct xml_node *node)
{
    buffer_append_text(out, "<");
    buffer_append_text(out, node->name);
    for (const char **attribute = node->attributes; *attribute; attribute += 2) {
        buffer_append_text(out, " ");
        buffer_append_text(out, attribute[0]);
        buffer_append_text(out, "=\"");
        write_escaped(out, attribute[1]);
        buffer_append_text(out, "\"");
    }
    buffer_append_text(out, ">");
}

void xml_open(struct buffer *out, const char *name)
{
    buffer_append_text(out, "<");
    buffer_append_text(out, name);
    buffer_append_text(out, ">");
}

void xml_close(struct buffer *out, const char *name)
{
    buffer_append_text(out, "</");
    buffer_append_text(out, name);
    buffer_append_text(out, ">");
}

void xml_write_end_tag(struct buffer *out, const struct xml_node *node)
{
    xml_close(out, node->name);
}

void xml_write_text(struct buffer *out, const char *name, const char *text)
{
    xml_open(out, name);
    write_escaped(out, text);
    xml_close(out, name);
}

void xml_write_element(struct buffer *out, const struct xml_node *node)
{
    xml_write_start_tag(out, node);
    write_escaped(out, node->text);
    for (const struct xml_node *child = node->child; child; child = child->next)
        xml_write_element(out, child);
    xml_write_end_tag(out, node);
}

void xml_write_lines(struct buffer *out, const struct xml_node *node)
{
    xml_write_start_tag(out, node);
    if (!node->child && !*node->text && !out->failed) {
        out->size--;
        buffer_append_text(out, " />\n");
        return;
    }
    if (node->child)
        buffer_append_text(out, "\n");
    write_escaped(out, node->text);
    for (const struct xml_node *child = node->child; child; child = child->next)
        xml_write_lines(out, child);
    xml_write_end_tag(out, node);
    buffer_append_text(out, "\n");
}

#include "archive/oar_control.h"

#include <inttypes.h>
#include <stdlib.h>

#include "archive/oar_layout.h"
#include "base/clock.h"
#include "base/random.h"
#include "formats/xml_writer.h"

enum { PART_SIZE = 512 };

static void begin(struct buffer *xml, int major_version, int minor_version)
{
    char text[PART_SIZE];
    snprintf(text, sizeof text,
             XML_DECLARATION "<archive major_version=\"%d\" minor_version=\"%d\">\n"
                             "  <creation_info>\n"
                             "    <datetime>%" PRId64 "</datetime>\n"
                             "    <id>%s</id>\n"
                             "  </creation_info>\n"
                             "  <assets_included>True</assets_included>\n",
             major_version, minor_version, clock_unix_s(), lludp_uuid_format(random_uuid()).text);
    buffer_clear(xml);
    buffer_append_text(xml, text);
}

bool oar_control_for_one(struct buffer *xml, const struct region_record *region,
                         struct error *error)
{
    char text[PART_SIZE];
    snprintf(text, sizeof text,
             "  <region_info>\n"
             "    <size_in_meters>%u,%u</size_in_meters>\n"
             "  </region_info>\n"
             "</archive>\n",
             region->size_m, region->size_m);
    begin(xml, 0, 8);
    buffer_append_text(xml, text);
    return !xml->failed || error_no_memory(error);
}

struct oar_folder_name oar_control_folder(const struct region_record *region,
                                          struct cell_range extent)
{
    struct oar_folder_name name;
    snprintf(name.text, sizeof name.text, "%u_%u_%s", region->grid_x - extent.west + 1,
             region->grid_y - extent.south + 1, oar_name_part(region->name).text);
    for (char *space; (space = strchr(name.text, ' '));)
        *space = '_';
    return name;
}

static int compare_places(const void *one, const void *other)
{
    const struct region_record *a = one, *b = other;
    return a->grid_y != b->grid_y ? (int)a->grid_y - (int)b->grid_y
                                  : (int)a->grid_x - (int)b->grid_x;
}

static void append_region(struct buffer *xml, const struct region_record *region,
                          struct cell_range extent)
{
    char text[PART_SIZE];
    snprintf(text, sizeof text,
             "<region><id>%s</id><dir>%s</dir><size_in_meters>%u,%u</size_in_meters></region>\n",
             lludp_uuid_format(region->id).text, oar_control_folder(region, extent).text,
             region->size_m, region->size_m);
    buffer_append_text(xml, text);
}

/* A place is given only by the gaps before it. */
static void append_rows(struct buffer *xml, const struct region_record *regions, size_t count,
                        struct cell_range extent)
{
    size_t next = 0;
    for (uint32_t y = extent.south; y <= extent.north && xml->size <= OAR_MAX_CONTROL_BYTES; y++) {
        buffer_append_text(xml, "<row>");
        for (uint32_t x = extent.west; next < count && regions[next].grid_y == y; x++) {
            if (regions[next].grid_x == x)
                append_region(xml, &regions[next++], extent);
            else
                buffer_append_text(xml, "<region/>");
        }
        buffer_append_text(xml, "</row>\n");
    }
}

bool oar_control_for_many(struct buffer *xml, struct region_record *regions, size_t count,
                          struct cell_range *extent, struct error *error)
{
    qsort(regions, count, sizeof *regions, compare_places);
    *extent = (struct cell_range){regions[0].grid_x, regions[0].grid_y, regions[0].grid_x,
                                  regions[count - 1].grid_y};
    for (size_t i = 1; i < count; i++) {
        extent->west = regions[i].grid_x < extent->west ? regions[i].grid_x : extent->west;
        extent->east = regions[i].grid_x > extent->east ? regions[i].grid_x : extent->east;
    }
    begin(xml, 1, 0);
    buffer_append_text(xml, "<regions>\n");
    append_rows(xml, regions, count, *extent);
    buffer_append_text(xml, "</regions>\n</archive>\n");
    if (count > OAR_MAX_REGIONS || xml->size > OAR_MAX_CONTROL_BYTES)
        return error_set(error,
                         "one archive cannot hold regions that lie so far apart, or more than %d; "
                         "save each with --region, or use \"skerry backup\"",
                         OAR_MAX_REGIONS);
    return !xml->failed || error_no_memory(error);
}

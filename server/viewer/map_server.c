/* A request costs at most the reading of one row. Nothing is drawn for it. */
#include "viewer/map_server.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "region/map_tiles.h"

#define PATH_START "/map-"

struct fetch {
    struct map_server *server;
    struct http_request *request;
    struct tile_name name;
};

/* Digits, and the hyphen after them. */
static bool read_number(const char **text, uint32_t limit, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    const unsigned long value = strtoul(*text, &end, 10);
    *number = (uint32_t)value;
    *text = end + 1;
    return *end == '-' && value <= limit;
}

static bool read_name(const char *path, struct tile_name *name)
{
    const char *rest = path + strlen(PATH_START);
    return read_number(&rest, MAP_MAX_ZOOM, &name->zoom) &&
           read_number(&rest, REGIONS_MAX_GRID_POSITION, &name->x) &&
           read_number(&rest, REGIONS_MAX_GRID_POSITION, &name->y) &&
           strcmp(rest, "objects.jpg") == 0;
}

static void serve(struct db *db, void *context)
{
    struct fetch *fetch = context;
    struct buffer jpeg = {0};
    struct error error;
    if (!map_tiles_load(db, fetch->name, &jpeg, &error)) {
        log_failure(&error, "cannot read a map tile");
        http_reply_text(fetch->request, HTTP_INTERNAL_ERROR, "the map cannot be read");
        buffer_free(&jpeg);
    } else if (jpeg.size == 0) {
        http_reply_text(fetch->request, HTTP_NOT_FOUND, "there is only ocean there");
        buffer_free(&jpeg);
    } else {
        http_reply(fetch->request, HTTP_OK, "image/jpeg", jpeg.data, jpeg.size);
    }
    fetch->server->waiting--;
    free(fetch);
}

static void handle(struct http_request *request, void *context)
{
    struct map_server *server = context;
    struct tile_name name;
    if (!read_name(http_request_path(request), &name)) {
        http_reply_text(request, HTTP_NOT_FOUND, "a tile is named map-ZOOM-X-Y-objects.jpg");
        return;
    }
    struct fetch *fetch =
        ++server->waiting <= MAP_SERVER_MAX_WAITING ? malloc(sizeof *fetch) : NULL;
    if (fetch) {
        *fetch = (struct fetch){server, request, name};
        if (grid_submit(server->grid, GRID_READS, serve, fetch))
            return;
    }
    free(fetch);
    server->waiting--;
    http_reply_text(request, HTTP_UNAVAILABLE, "the map is busy; try again");
}

bool map_server_open(struct map_server *server, struct grid *grid, struct http_server *http,
                     struct error *error)
{
    server->grid = grid;
    server->waiting = 0;
    const struct http_route route = {PATH_START "*", HTTP_GET, .handle = handle, .context = server};
    return http_server_add_route(http, &route, error);
}

/* The world's regions: what anyone may know of them, and for admins also who runs each. */
#include <stdlib.h>

#include "admin/handlers.h"
#include "base/address.h"
#include "grid/directory.h"
#include "grid/online.h"
#include "grid/reports.h"
#include "grid/servers.h"
#include "host/host.h"

static void note_count(lludp_uuid region_id, int64_t count, void *counts)
{
    json_object_set_new(counts, lludp_uuid_format(region_id).text, json_integer(count));
}

static json_t *json_of_region(const struct directory_entry *entry, const json_t *counts)
{
    const struct region_record *record = &entry->record;
    const json_t *online = json_object_get(counts, lludp_uuid_format(record->id).text);
    return json_pack("{so ss sI sI sI sb sI}", "id", json_of_id(record->id), "name", record->name,
                     "x", (json_int_t)record->grid_x, "y", (json_int_t)record->grid_y, "size_m",
                     (json_int_t)record->size_m, "is_running", entry->is_running, "online",
                     json_integer_value(online));
}

/* By where it is reached, if that is known. */
static json_t *name_of(const struct server_records *servers, lludp_uuid id)
{
    const struct server_record *server = servers_find(servers, id);
    if (!server)
        return json_string("");
    if (*server->public_host)
        return json_sprintf("%s:%u", server->public_host, server->address.port);
    return json_string(server->address.ip ? address_format(server->address).text : server->holder);
}

/* `servers` is NULL for the public. */
static bool add_regions(struct db *db, struct api_call *call, const struct server_records *servers,
                        struct error *error)
{
    struct directory_entries entries = {0};
    json_t *counts = json_object();
    const bool is_read =
        directory_list(db, &entries, error) && online_count(db, note_count, counts, error);
    for (size_t i = 0; is_read && i < entries.count; i++) {
        const lludp_uuid server_id = entries.at[i].server_id;
        json_t *region = json_of_region(&entries.at[i], counts);
        if (servers) {
            const bool is_here = lludp_uuid_equal(server_id, host_server_id(call->admin->host));
            json_t *hosting =
                json_pack("{so sb}", "server", name_of(servers, server_id), "is_here", is_here);
            call->is_output_spoilt |= json_object_update_new(region, hosting) != 0;
        }
        api_append(call, "regions", region);
    }
    json_decref(counts);
    free(entries.at);
    return is_read;
}

bool world_show_publicly(struct db *db, struct api_call *call, struct error *error)
{
    const struct admin *admin = call->admin;
    api_answer(call,
               json_pack("{ss ss+ ss s[]}", "name", admin->grid_name, "login_url", call->base_url,
                         "/", "sign_up", sign_up_name(admin->settings.sign_up), "regions"));
    return add_regions(db, call, NULL, error);
}

bool world_show(struct db *db, struct api_call *call, struct error *error)
{
    struct server_records servers = {0};
    int64_t reports;
    const bool is_read =
        servers_list(db, &servers, error) && reports_count(db, &reports, error) &&
        api_answer(call, json_pack("{so sI sI s[]}", "server",
                                   name_of(&servers, host_server_id(call->admin->host)), "servers",
                                   (json_int_t)servers.count, "reports", (json_int_t)reports,
                                   "regions")) &&
        add_regions(db, call, &servers, error);
    free(servers.at);
    return is_read;
}

/* Fetching inventory over UDP, which only older viewers and bots do.
 *
 * A folder can be far larger than a circuit's queue. So each client's requests wait in line, and
 * are answered a page at a time while its queue is short. Its other messages wait only for a page.
 * A folder's children are noted first, with its version: if it changes meanwhile, the client holds
 * an old version and so fetches it again. */
#include <stdlib.h>

#include "base/buffer.h"
#include "viewer/alerts.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum {
    MAX_WAITING_REQUESTS = 4096, /* of one client */
    PAGE_ROWS = 255,             /* all that one FetchInventory can name */
    SHORT_QUEUE_BYTES = 128 << 10,
    RETRY_MS = 50,
};

struct request {
    STAILQ_ENTRY(request) queued;
    bool is_for_folder, wants_folders, wants_items;
    bool is_listed; /* the ids are known */
    lludp_uuid owner_id, folder_id;
    struct inventory_summary summary;
    struct buffer folder_ids, item_ids;
    size_t sent_count; /* of both lists together */
};

struct line {
    LIST_ENTRY(line) among_lines;
    uv_timer_t *timer;
    lludp_client_id client_id;
    STAILQ_HEAD(, request) requests;
    size_t count;
    bool is_reading; /* the first request belongs to the pool meanwhile */
};

struct inventory_fetches {
    uv_timer_t timer;
    lludp_region *lludp;
    LIST_HEAD(, line) lines;
};

struct page {
    struct lookup lookup;
    struct line *line;
    struct request *request;
    size_t folder_count, item_count;
    struct kept_folder folders[PAGE_ROWS];
    struct kept_item items[PAGE_ROWS];
};

static size_t count_of(const struct buffer *ids)
{
    return ids->size / sizeof(lludp_uuid);
}

static lludp_uuid id_at(const struct buffer *ids, size_t index)
{
    lludp_uuid id;
    memcpy(&id, ids->data + index * sizeof id, sizeof id);
    return id;
}

static bool is_answered(const struct request *request)
{
    return request->sent_count == count_of(&request->folder_ids) + count_of(&request->item_ids);
}

static void note_folder(const struct inventory_folder *folder, void *context)
{
    struct request *request = context;
    buffer_append(&request->folder_ids, &folder->id, sizeof folder->id);
}

/* Clients count what arrives, so the targets of links are left out. */
static void note_item(const struct inventory_item *item, void *context)
{
    struct request *request = context;
    if (lludp_uuid_equal(item->folder_id, request->folder_id))
        buffer_append(&request->item_ids, &item->id, sizeof item->id);
}

/* An unknown folder is answered as an empty one, which ends the client's wait. */
static bool list(struct db *db, struct request *request, struct error *error)
{
    const struct inventory_visitor visitor = {request->wants_folders ? note_folder : NULL,
                                              request->wants_items ? note_item : NULL, request};
    request->is_listed = true;
    if (!inventory_list_folder(db, request->owner_id, request->folder_id, &visitor,
                               &request->summary, error))
        return error->kind == ERROR_NOT_FOUND;
    return !(request->folder_ids.failed || request->item_ids.failed) || error_no_memory(error);
}

static bool read_row(struct db *db, struct page *page, size_t index, struct error *error)
{
    const struct request *request = page->request;
    const size_t folder_count = count_of(&request->folder_ids);
    bool is_found;
    if (index < folder_count) {
        is_found = inventory_get_folder(db, request->owner_id, id_at(&request->folder_ids, index),
                                        &page->folders[page->folder_count], error);
        page->folder_count += is_found;
    } else {
        const lludp_uuid id = id_at(&request->item_ids, index - folder_count);
        struct kept_item *item = &page->items[page->item_count];
        is_found = inventory_get_item(db, request->owner_id, id, item, error) ||
                   (error->kind == ERROR_NOT_FOUND && !request->is_for_folder &&
                    inventory_get_item(db, INVENTORY_LIBRARY_OWNER, id, item, error));
        page->item_count += is_found;
    }
    return is_found || error->kind == ERROR_NOT_FOUND;
}

static bool read_page(struct db *db, void *context, struct error *error)
{
    struct page *page = context;
    struct request *request = page->request;
    if (!request->is_listed && !list(db, request, error))
        return false;
    for (size_t i = 0; i < PAGE_ROWS && !is_answered(request); i++) {
        if (!read_row(db, page, request->sent_count++, error))
            return false;
    }
    return true;
}

static void send_descendents(lludp_client *client, const struct page *page)
{
    lludp_inventory_descendents_folder_data folders[PAGE_ROWS];
    lludp_inventory_descendents_item_data items[PAGE_ROWS];
    for (size_t i = 0; i < page->folder_count; i++) {
        const struct inventory_folder *folder = &page->folders[i].folder;
        folders[i] = (lludp_inventory_descendents_folder_data){folder->id, folder->parent_id,
                                                               (int8_t)folder->type, folder->name};
    }
    for (size_t i = 0; i < page->item_count; i++)
        items[i] =
            (lludp_inventory_descendents_item_data){INVENTORY_ITEM_FIELDS(&page->items[i].item)};
    const struct request *request = page->request;
    const lludp_inventory_descendents message = {lludp_client_agent_id(client),
                                                 request->folder_id,
                                                 request->owner_id,
                                                 request->summary.version,
                                                 request->summary.child_count,
                                                 folders,
                                                 page->folder_count,
                                                 items,
                                                 page->item_count};
    lludp_send_inventory_descendents(client, &message);
}

static void send_items(lludp_client *client, const struct page *page)
{
    lludp_fetch_inventory_reply_inventory_data items[PAGE_ROWS];
    for (size_t i = 0; i < page->item_count; i++)
        items[i] = (lludp_fetch_inventory_reply_inventory_data){
            INVENTORY_ITEM_FIELDS(&page->items[i].item)};
    const lludp_fetch_inventory_reply message = {lludp_client_agent_id(client), items,
                                                 page->item_count};
    if (page->item_count > 0)
        lludp_send_fetch_inventory_reply(client, &message);
}

static void send_page(lludp_client *client, const struct lookup *lookup)
{
    const struct page *page = (const struct page *)lookup;
    (page->request->is_for_folder ? send_descendents : send_items)(client, page);
}

static void drop_first(struct line *line)
{
    struct request *request = STAILQ_FIRST(&line->requests);
    STAILQ_REMOVE_HEAD(&line->requests, queued);
    line->count--;
    buffer_free(&request->folder_ids);
    buffer_free(&request->item_ids);
    free(request);
}

static void on_timer(uv_timer_t *timer);

static void release_page(struct lookup *lookup)
{
    const struct page *page = (const struct page *)lookup;
    page->line->is_reading = false;
    if (!lookup->succeeded || is_answered(page->request))
        drop_first(page->line);
    uv_timer_start(page->line->timer, on_timer, 1, RETRY_MS);
}

static void advance(lludp_client *client, struct line *line)
{
    if (line->is_reading || line->count == 0 ||
        lludp_client_statistics_of(client).queued_bytes > SHORT_QUEUE_BYTES)
        return;
    struct page *page = malloc(sizeof *page);
    if (!page)
        return;
    page->lookup = (struct lookup){.read = read_page, .reply = send_page, .release = release_page};
    page->line = line;
    page->request = STAILQ_FIRST(&line->requests);
    page->folder_count = page->item_count = 0;
    line->is_reading = true;
    lookup_start(client, &page->lookup);
}

static void end_line(struct line *line)
{
    while (line->count > 0)
        drop_first(line);
    LIST_REMOVE(line, among_lines);
    free(line);
}

static void on_timer(uv_timer_t *timer)
{
    struct inventory_fetches *fetches = timer->data;
    for (struct line *line = LIST_FIRST(&fetches->lines), *next; line; line = next) {
        next = LIST_NEXT(line, among_lines);
        lludp_client *client = lludp_region_find_client(fetches->lludp, line->client_id);
        if (client && line->count > 0)
            advance(client, line);
        else if (!line->is_reading)
            end_line(line);
    }
    if (LIST_EMPTY(&fetches->lines))
        uv_timer_stop(timer);
}

static struct line *line_of(struct inventory_fetches *fetches, const lludp_client *client)
{
    struct line *line;
    LIST_FOREACH(line, &fetches->lines, among_lines)
    {
        if (line->client_id == lludp_client_id_of(client))
            return line;
    }
    line = calloc(1, sizeof *line);
    if (!line)
        return NULL;
    line->timer = &fetches->timer;
    line->client_id = lludp_client_id_of(client);
    STAILQ_INIT(&line->requests);
    if (LIST_EMPTY(&fetches->lines))
        uv_timer_start(&fetches->timer, on_timer, RETRY_MS, RETRY_MS);
    LIST_INSERT_HEAD(&fetches->lines, line, among_lines);
    return line;
}

/* Takes the buffers of `wanted`. */
static void enqueue(struct inventory_fetches *fetches, lludp_client *client, struct request *wanted)
{
    struct line *line = line_of(fetches, client);
    const bool has_room = line && line->count < MAX_WAITING_REQUESTS && !wanted->item_ids.failed;
    struct request *request = has_room ? malloc(sizeof *request) : NULL;
    if (!request) {
        struct error error;
        error_set_kind(&error, ERROR_REFUSED, "too many requests are waiting");
        alert_refusal(client, "fetch inventory", &error);
        buffer_free(&wanted->item_ids);
        return;
    }
    *request = *wanted;
    STAILQ_INSERT_TAIL(&line->requests, request, queued);
    line->count++;
    advance(client, line);
}

static void on_fetch_folder(lludp_client *client, const lludp_fetch_inventory_descendents *message,
                            void *fetches)
{
    const bool is_library = lludp_uuid_equal(message->owner_id, INVENTORY_LIBRARY_OWNER);
    struct request request = {
        .is_for_folder = true,
        .wants_folders = message->fetch_folders,
        .wants_items = message->fetch_items,
        .owner_id = is_library ? INVENTORY_LIBRARY_OWNER : message->agent_id,
        .folder_id = message->folder_id,
    };
    enqueue(fetches, client, &request);
}

static void on_fetch_items(lludp_client *client, const lludp_fetch_inventory *message,
                           void *fetches)
{
    struct request request = {.is_listed = true, .owner_id = message->agent_id};
    for (size_t i = 0; i < message->inventory_data_count; i++)
        buffer_append(&request.item_ids, &message->inventory_data[i].item_id, sizeof(lludp_uuid));
    enqueue(fetches, client, &request);
}

bool inventory_fetches_subscribe(struct frontend *frontend, struct error *error)
{
    struct inventory_fetches *fetches = calloc(1, sizeof *fetches);
    if (!fetches)
        return error_no_memory(error);
    fetches->lludp = frontend->lludp;
    uv_timer_init(&frontend->region->loop, &fetches->timer);
    fetches->timer.data = fetches;
    frontend->inventory_fetches = fetches;
    lludp_on_fetch_inventory_descendents(frontend->lludp, on_fetch_folder, fetches);
    lludp_on_fetch_inventory(frontend->lludp, on_fetch_items, fetches);
    return true;
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

void inventory_fetches_destroy(struct inventory_fetches *fetches)
{
    if (!fetches)
        return;
    for (struct line *line = LIST_FIRST(&fetches->lines), *next; line; line = next) {
        next = LIST_NEXT(line, among_lines);
        end_line(line);
    }
    uv_close((uv_handle_t *)&fetches->timer, on_closed);
}

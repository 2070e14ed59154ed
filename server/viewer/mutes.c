/* Mute lists. A viewer names the CRC of its cached copy, and is told to keep that, that the list is
 * empty, or which file to fetch. It asks for its offline messages only after one of these. */
#include "grid/mutes.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include <lludp/transfers.h>

#include "base/text.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

struct list_lookup {
    struct lookup lookup;
    lludp_uuid owner_id;
    uint32_t cached_crc;
    bool is_cached;
    struct buffer file;
};

static bool read_list(struct db *db, void *context, struct error *error)
{
    struct list_lookup *lookup = context;
    const struct buffer *file = &lookup->file;
    if (!mutes_write_file(db, lookup->owner_id, &lookup->file, error))
        return false;
    lookup->is_cached = crc32_z(0, file->data, file->size) == lookup->cached_crc;
    return true;
}

/* Takes the file's bytes. The name is always the same, so that a new offer replaces the last. */
static void offer_list(lludp_client *client, struct buffer *file)
{
    const lludp_uuid agent_id = lludp_client_agent_id(client);
    char name[sizeof "mutes_" + sizeof(lludp_uuid_text)];
    snprintf(name, sizeof name, "mutes_%s", lludp_uuid_format(agent_id).text);
    const lludp_content content = {buffer_bytes(file), free, file->data};
    *file = (struct buffer){0};
    if (lludp_client_offer_file(client, name, content) == LLUDP_OK)
        lludp_send_mute_list_update(client, &(lludp_mute_list_update){agent_id, name});
}

static void send_list(lludp_client *client, const struct lookup *done)
{
    struct list_lookup *lookup = (struct list_lookup *)done;
    const lludp_generic_message_param_list nothing = {0};
    if (lookup->file.size == 0)
        lludp_send_generic_message(client, &(lludp_generic_message){.agent_id = lookup->owner_id,
                                                                    .method = "emptymutelist",
                                                                    .param_list = &nothing,
                                                                    .param_list_count = 1});
    else if (lookup->is_cached)
        lludp_send_use_cached_mute_list(client, &(lludp_use_cached_mute_list){lookup->owner_id});
    else
        offer_list(client, &lookup->file);
}

static void release_list(struct lookup *lookup)
{
    buffer_free(&((struct list_lookup *)lookup)->file);
}

static void on_request(lludp_client *client, const lludp_mute_list_request *request, void *context)
{
    (void)context;
    const struct list_lookup list = {
        .lookup = {.read = read_list, .reply = send_list, .release = release_list},
        .owner_id = lludp_client_agent_id(client),
        .cached_crc = request->mute_crc};
    requests_look_up(client, &list.lookup, sizeof list);
}

typedef bool mute_work(struct db *db, lludp_uuid owner_id, const struct mute *mute,
                       struct error *error);

struct mute_change {
    struct change change;
    mute_work *work;
    lludp_uuid owner_id;
    struct mute mute;
};

static bool write_change(struct db *db, void *context, struct error *error)
{
    const struct mute_change *edit = context;
    return edit->work(db, edit->owner_id, &edit->mute, error);
}

static void start_change(const struct frontend *frontend, lludp_client *client, mute_work *work,
                         const struct mute *mute, const char *name)
{
    struct mute_change edit = {{.commit.write = write_change, .action = "change your block list"},
                               work,
                               lludp_client_agent_id(client),
                               *mute};
    text_copy(edit.mute.name, sizeof edit.mute.name, name);
    /* In the file a name ends at a bar, and what follows would be read as its flags. */
    edit.mute.name[strcspn(edit.mute.name, "|")] = '\0';
    requests_change(frontend->region, client, &edit.change, sizeof edit);
}

static void on_update(lludp_client *client, const lludp_update_mute_list_entry *entry,
                      void *context)
{
    const struct mute mute = {
        .id = entry->mute_id, .type = entry->mute_type, .flags = entry->mute_flags};
    start_change(context, client, mutes_set, &mute, entry->mute_name);
}

static void on_remove(lludp_client *client, const lludp_remove_mute_list_entry *entry,
                      void *context)
{
    start_change(context, client, mutes_remove, &(struct mute){.id = entry->mute_id},
                 entry->mute_name);
}

void mutes_subscribe(struct frontend *frontend)
{
    lludp_on_mute_list_request(frontend->lludp, on_request, frontend);
    lludp_on_update_mute_list_entry(frontend->lludp, on_update, frontend);
    lludp_on_remove_mute_list_entry(frontend->lludp, on_remove, frontend);
}

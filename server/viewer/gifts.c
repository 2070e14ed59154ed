/* Giving items and folders. An offer's bucket lists the thing and, for a folder, what of its
 * contents the viewer means to give. */
#include "grid/gifts.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "grid/inventory_bundle.h"
#include "viewer/alerts.h"
#include "viewer/instant_messages.h"
#include "viewer/inventory_batch.h"
#include "viewer/inventory_messages.h"
#include "viewer/lookup.h"
#include "world/attachments.h"

static const char ACTION[] = "give that";

struct giving {
    struct commit commit;
    const struct frontend *frontend;
    struct gift gift;
    struct gift_receipt receipt;
    char giver_name[2 * SESSION_NAME_SIZE];
    lludp_uuid ids[1 + GIFT_MAX_ENTRIES], busy_ids[ATTACHMENTS_MAX + 1 + GIFT_MAX_ENTRIES];
};

/* A viewer drops a no-copy item from its own picture as it gives it, so it is sent what stayed. */
static bool find_stayer(struct db *db, struct edit *edit, struct error *error)
{
    const struct inventory_item *item = &edit->stored.item.item;
    if (!inventory_get_item(db, edit->owner_id, edit->wanted.item.item.id, &edit->stored.item,
                            error))
        return error->kind == ERROR_NOT_FOUND;
    edit->has_stored = !(inventory_owner_rights(item) & PERMISSION_COPY);
    return !edit->has_stored ||
           inventory_raise_version(db, edit->owner_id, item->folder_id, VERSIONS_OF_REFUSAL, error);
}

static void send_stayer(lludp_client *client, const struct edit *edit)
{
    if (edit->has_stored)
        inventory_send_item(client, &edit->stored.item.item, 0, (lludp_uuid){{0}});
}

static void restore_stayers(lludp_client *client, const struct giving *giving)
{
    static const struct edit_kind RESTORING = {
        .action = ACTION, .apply = find_stayer, .answer = send_stayer};
    const struct gift *gift = &giving->gift;
    struct batch *batch = batch_create(giving->frontend, client, gift->id_count);
    if (!batch)
        return;
    for (size_t i = 0; i < gift->id_count; i++)
        batch_add(batch, &RESTORING)->wanted.item.item.id = gift->ids[i];
    batch_start(client, batch);
}

static bool write_gift(struct db *db, void *context, struct error *error)
{
    struct giving *giving = context;
    return gifts_give(db, &giving->gift, &giving->receipt, error);
}

static void answer_giver(lludp_client *client, const struct giving *giving)
{
    const struct gift_receipt *receipt = &giving->receipt;
    if (!giving->commit.succeeded)
        alert_refusal(client, ACTION, &giving->commit.error);
    if (!giving->commit.succeeded || receipt->fate == MESSAGE_MUTED) {
        restore_stayers(client, giving);
        return;
    }
    for (size_t i = 0; i < receipt->taken_count; i++)
        inventory_send_removal(client, receipt->taken_ids[i]);
    if (receipt->fate == MESSAGE_KEPT)
        alert_send(client, "User not online - inventory has been saved.");
}

static void finish_gift(lludp_client *client, struct commit *commit)
{
    if (client)
        answer_giver(client, (struct giving *)commit);
    free(commit);
}

static void list_busy_items(struct giving *giving, const struct agent *agent)
{
    const struct worn_saves *saves = &giving->frontend->region->worn_saves;
    struct gift *gift = &giving->gift;
    gift->may_wear_any = agent->child != NULL;
    for (const struct object *worn = agent->has_arrived ? agent->avatar.attachments : NULL; worn;
         worn = worn->next_worn)
        giving->busy_ids[gift->busy_count++] = worn->item_id;
    for (size_t i = 0; i < gift->id_count; i++) {
        if (worn_saves_await_item(saves, gift->ids[i]))
            giving->busy_ids[gift->busy_count++] = gift->ids[i];
    }
}

void gifts_on_offer(struct frontend *frontend, lludp_client *client, const struct message *message)
{
    const size_t listed_count = message->bucket.size / GIFT_ENTRY_BYTES;
    struct giving *giving = listed_count ? calloc(1, sizeof *giving) : NULL;
    if (!giving) {
        alert_send(client, "Cannot %s: %s.", ACTION,
                   listed_count ? "the server is too busy" : "the offer names nothing");
        return;
    }
    const bool is_too_long = listed_count > 1 + GIFT_MAX_ENTRIES;
    giving->commit = (struct commit){.write = write_gift, .finish = finish_gift};
    giving->frontend = frontend;
    giving->gift = (struct gift){.giver_id = message->sender_id,
                                 .recipient_id = message->recipient_id,
                                 .giver_name = giving->giver_name,
                                 .ids = giving->ids,
                                 .id_count = is_too_long ? 1 + GIFT_MAX_ENTRIES : listed_count,
                                 .busy_ids = giving->busy_ids};
    text_copy(giving->giver_name, sizeof giving->giver_name, message->sender_name);
    for (size_t i = 0; i < giving->gift.id_count; i++)
        memcpy(&giving->ids[i], message->bucket.data + i * GIFT_ENTRY_BYTES + 1,
               sizeof(lludp_uuid));
    list_busy_items(giving, visit_of(client)->agent);
    if (is_too_long) {
        gifts_refuse_size(&giving->commit.error);
        finish_gift(client, &giving->commit);
    } else {
        commit_start(frontend->region, client, &giving->commit);
    }
}

void gifts_on_answer(struct frontend *frontend, lludp_client *client, const struct message *message)
{
    instant_messages_commit(frontend, client, message, gifts_answer, "answer the offer");
}

struct bundle_lookup {
    struct lookup lookup;
    lludp_uuid owner_id, id;
    struct inventory_bundle bundle;
};

static bool read_bundle(struct db *db, void *context, struct error *error)
{
    struct bundle_lookup *lookup = context;
    return inventory_bundle_read(db, lookup->owner_id, lookup->id, &lookup->bundle, error) ||
           error->kind == ERROR_NOT_FOUND;
}

static void send_bundle(lludp_client *client, const struct lookup *lookup)
{
    inventory_send_bundle(client, &((const struct bundle_lookup *)lookup)->bundle);
}

static void release_bundle(struct lookup *lookup)
{
    inventory_bundle_free(&((struct bundle_lookup *)lookup)->bundle);
}

void gifts_take_notice(struct frontend *frontend, struct agent *recipient,
                       const struct notice *notice)
{
    (void)frontend;
    struct bundle_lookup *lookup =
        recipient && recipient->has_arrived ? malloc(sizeof *lookup) : NULL;
    if (!lookup)
        return;
    *lookup = (struct bundle_lookup){
        .lookup = {.read = read_bundle, .reply = send_bundle, .release = release_bundle},
        .owner_id = notice->recipient_id,
        .id = lludp_llsd_as_uuid(lludp_llsd_get(notice->body, "id"))};
    lookup_start(client_of(recipient), &lookup->lookup);
}

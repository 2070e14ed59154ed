#include "client/bulk_data.h"

void lludp_on_image_wanted(lludp_region *region,
                           void (*handler)(lludp_client *client, lludp_uuid image_id,
                                           void *context),
                           void *context)
{
    region->events.image_wanted = handler;
    region->events.image_wanted_context = context;
}

void lludp_on_transfer_wanted(lludp_region *region,
                              void (*handler)(lludp_client *client, const lludp_transfer *transfer,
                                              void *context),
                              void *context)
{
    region->events.transfer_wanted = handler;
    region->events.transfer_wanted_context = context;
}

/* False, having released the content, if the client is closing. */
static bool can_take(lludp_client *client, lludp_content *content)
{
    if (client->life == LIFE_OPEN)
        client_wake(client, 0);
    else
        content_release(content);
    return client->life == LIFE_OPEN;
}

lludp_status lludp_client_supply_image(lludp_client *client, lludp_uuid image_id,
                                       lludp_content content)
{
    return can_take(client, &content) ? images_supply(&client->images, image_id, content)
                                      : LLUDP_CLOSED;
}

lludp_status lludp_client_supply_transfer(lludp_client *client, lludp_uuid transfer_id,
                                          lludp_content content)
{
    return can_take(client, &content) ? transfers_supply(&client->transfers, transfer_id, content)
                                      : LLUDP_CLOSED;
}

lludp_status lludp_client_refuse_transfer(lludp_client *client, lludp_uuid transfer_id,
                                          lludp_transfer_refusal refusal)
{
    if (client->life != LIFE_OPEN)
        return LLUDP_CLOSED;
    client_wake(client, 0);
    return transfers_refuse(&client->transfers, transfer_id, refusal);
}

lludp_status lludp_client_offer_file(lludp_client *client, const char *name, lludp_content content)
{
    return can_take(client, &content) ? offers_add(&client->offers, name, content) : LLUDP_CLOSED;
}

enum verdict bulk_data_on_request_image(lludp_client *client, const struct incoming *incoming)
{
    if (!client->region->events.image_wanted)
        return VERDICT_UNHANDLED;
    const lludp_request_image *request = incoming->received.message;
    for (size_t i = 0; i < request->request_image_count; i++)
        images_request(&client->images, &request->request_image[i], incoming->sequence);
    client_wake(client, 0);
    return VERDICT_HANDLED;
}

/*   of an asset       asset, type
 *   of an item        agent, session, owner, prim, item, asset, type
 *   of the covenant   agent, session, 0
 *
 * Returns 0, or why the request is turned down. */
static int read_params(const lludp_client *client, const lludp_transfer_request *request,
                       lludp_transfer *transfer)
{
    lludp_reader params = lludp_reader_of(request->params);
    int32_t source = request->source_type;
    if (source < LLUDP_TRANSFER_OF_ASSET || source > LLUDP_TRANSFER_OF_COVENANT)
        return LLUDP_TRANSFER_NOT_PERMITTED;
    *transfer = (lludp_transfer){request->transfer_id, .source = (lludp_transfer_source)source};
    bool is_own = source == LLUDP_TRANSFER_OF_ASSET ||
                  (lludp_uuid_equal(lludp_read_uuid(&params), client->session.agent_id) &&
                   lludp_uuid_equal(lludp_read_uuid(&params), client->session.session_id));
    if (source == LLUDP_TRANSFER_OF_ITEM) {
        transfer->owner_id = lludp_read_uuid(&params);
        transfer->prim_id = lludp_read_uuid(&params);
        transfer->item_id = lludp_read_uuid(&params);
    }
    if (source != LLUDP_TRANSFER_OF_COVENANT)
        transfer->asset_id = lludp_read_uuid(&params);
    transfer->asset_type = (int32_t)lludp_read_u32(&params);
    if (params.failed || (source == LLUDP_TRANSFER_OF_COVENANT && transfer->asset_type != 0))
        return LLUDP_TRANSFER_FAILED;
    return is_own ? 0 : LLUDP_TRANSFER_NOT_PERMITTED;
}

enum verdict bulk_data_on_transfer_request(lludp_client *client, const struct incoming *incoming)
{
    if (!client->region->events.transfer_wanted)
        return VERDICT_UNHANDLED;
    const lludp_transfer_request *request = incoming->received.message;
    lludp_transfer transfer;
    int refusal = read_params(client, request, &transfer);
    if (refusal)
        transfers_turn_down(&client->transfers, request, (lludp_transfer_refusal)refusal);
    else
        transfers_request(&client->transfers, request, &transfer);
    client_wake(client, 0);
    return VERDICT_HANDLED;
}

enum verdict bulk_data_on_transfer_abort(lludp_client *client, const struct incoming *incoming)
{
    if (!client->region->events.transfer_wanted)
        return VERDICT_UNHANDLED;
    const lludp_transfer_abort *abort = incoming->received.message;
    transfers_abort(&client->transfers, abort->transfer_id);
    return VERDICT_HANDLED;
}

enum verdict bulk_data_on_xfer(lludp_client *client, const struct incoming *incoming)
{
    const void *message = incoming->received.message;
    lludp_message_number number = incoming->received.number;
    if (number == LLUDP_MESSAGE_REQUEST_XFER) {
        offers_request(&client->offers, message);
    } else if (number == LLUDP_MESSAGE_CONFIRM_XFER_PACKET) {
        offers_confirm(&client->offers, message);
    } else if (number == LLUDP_MESSAGE_SEND_XFER_PACKET) {
        fetches_receive(client, message);
    } else {
        const lludp_abort_xfer *abort = message;
        offers_abort(&client->offers, abort->id);
        fetches_abort(client, abort->id);
    }
    client_wake(client, 0);
    return VERDICT_HANDLED;
}

/* A host that answers in its handler may have made room, so asking goes on until none is wanted. */
static void ask_for_images(lludp_client *client, const struct events *events)
{
    lludp_uuid wanted[IMAGES_AT_HAND];
    for (size_t count; (count = images_review(&client->images, wanted)) > 0;) {
        for (size_t i = 0; i < count && events->image_wanted && client->life == LIFE_OPEN; i++)
            events->image_wanted(client, wanted[i], events->image_wanted_context);
    }
}

static void ask_for_transfers(lludp_client *client, const struct events *events)
{
    lludp_transfer wanted[TRANSFERS_AT_HAND];
    for (size_t count; (count = transfers_review(&client->transfers, wanted)) > 0;) {
        for (size_t i = 0; i < count && events->transfer_wanted && client->life == LIFE_OPEN; i++)
            events->transfer_wanted(client, &wanted[i], events->transfer_wanted_context);
    }
}

void bulk_data_review(lludp_client *client)
{
    lludp_region *region = client->region;
    region->handler_depth++;
    ask_for_images(client, &region->events);
    ask_for_transfers(client, &region->events);
    offers_review(&client->offers);
    fetches_expire(client);
    region->handler_depth--;
}

void bulk_data_close(lludp_client *client)
{
    images_free(&client->images);
    transfers_free(&client->transfers);
    offers_free(&client->offers);
    client->region->handler_depth++;
    fetches_end_all(client);
    client->region->handler_depth--;
}

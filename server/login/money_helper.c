/* A viewer keeps the Buy button for land disabled until the helper has said what the purchase needs
 * besides its price: a membership, a higher land-use fee, or money that must be bought first. The
 * first two do not exist here and the third is not for sale. No answer depends on who asks or
 * changes anything, so none needs a session. The sale itself is a ParcelBuy. */
#include "login/money_helper.h"

#include <stdlib.h>
#include <string.h>

#include <lludp/xmlrpc.h>

enum { MAX_BODY_BYTES = 8 << 10, FAULT_NO_SUCH_METHOD = -32601 };

static lludp_llsd *refuse_to_sell_money(const lludp_llsd *members)
{
    (void)members;
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(false));
    lludp_llsd_set(reply, "errorMessage",
                   lludp_llsd_string("This grid's money is play money, and cannot be bought. If "
                                     "you have too little, ask the grid's operator."));
    return reply;
}

static lludp_llsd *prepare_land_sale(const lludp_llsd *members)
{
    if (lludp_llsd_as_integer(lludp_llsd_get(members, "currencyBuy")) > 0)
        return refuse_to_sell_money(members);
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(true));
    lludp_llsd_set(lludp_llsd_set(reply, "membership", lludp_llsd_map()), "upgrade",
                   lludp_llsd_boolean(false));
    lludp_llsd_set(lludp_llsd_set(reply, "landUse", lludp_llsd_map()), "upgrade",
                   lludp_llsd_boolean(false));
    lludp_llsd_set(lludp_llsd_set(reply, "currency", lludp_llsd_map()), "estimatedCost",
                   lludp_llsd_integer(0));
    lludp_llsd_set(reply, "confirm", lludp_llsd_string("click"));
    return reply;
}

static const struct {
    const char *name;
    lludp_llsd *(*answer)(const lludp_llsd *members);
} METHODS[] = {
    {"preflightBuyLandPrep", prepare_land_sale},
    {"buyLandPrep", prepare_land_sale},
    {"getCurrencyQuote", refuse_to_sell_money},
    {"buyCurrency", refuse_to_sell_money},
};

static lludp_status answer(const lludp_llsd *call, char **body, size_t *size)
{
    const char *name = lludp_llsd_as_string(lludp_llsd_get(call, "method"));
    for (size_t i = 0; i < sizeof METHODS / sizeof METHODS[0]; i++) {
        if (strcmp(name, METHODS[i].name) != 0)
            continue;
        lludp_llsd *reply = METHODS[i].answer(lludp_llsd_at(lludp_llsd_get(call, "params"), 0));
        const lludp_status status = lludp_xmlrpc_format_response(reply, body, size);
        lludp_llsd_free(reply);
        return status;
    }
    return lludp_xmlrpc_format_fault(FAULT_NO_SUCH_METHOD, "there is no such method", body, size);
}

static void handle(struct http_request *request, void *context)
{
    (void)context;
    lludp_llsd *call = NULL;
    char *body = NULL;
    size_t size = 0;
    if (lludp_xmlrpc_parse_call(http_request_body(request), &call) != LLUDP_OK)
        http_reply_text(request, HTTP_BAD_REQUEST, "the body must be an XML-RPC call");
    else if (answer(call, &body, &size) == LLUDP_OK)
        http_reply(request, HTTP_OK, HTTP_TYPE_XML, body, size);
    else
        http_reply_text(request, HTTP_UNAVAILABLE, "the server is out of memory");
    lludp_llsd_free(call);
}

bool money_helper_add_routes(struct http_server *http, struct error *error)
{
    static const struct http_route ROUTES[] = {
        {MONEY_HELPER_PATH "landtool.php", HTTP_POST, MAX_BODY_BYTES, .handle = handle},
        {MONEY_HELPER_PATH "currency.php", HTTP_POST, MAX_BODY_BYTES, .handle = handle},
    };
    return http_server_add_route(http, &ROUTES[0], error) &&
           http_server_add_route(http, &ROUTES[1], error);
}

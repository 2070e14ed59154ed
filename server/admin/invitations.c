/* Invitation links. The code is the link's fragment, and is told only once. */
#include "grid/invitations.h"

#include <inttypes.h>

#include "admin/handlers.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "login/login.h"

enum { MAX_USES = 10000, MAX_VALID_S = 366 * 24 * 60 * 60 };

static void add_invitation(const struct invitation *invitation, void *call)
{
    api_append(call, "invitations",
               json_pack("{so ss sI sI}", "id", json_of_id(invitation->id), "note",
                         invitation->note, "uses_left", (json_int_t)invitation->uses_left,
                         "expires_at", (json_int_t)invitation->expires_unix_s));
}

bool invitations_show(struct db *db, struct api_call *call, struct error *error)
{
    const char *sign_up = sign_up_name(call->admin->settings.sign_up);
    api_answer(call, json_pack("{ss s[]}", "sign_up", sign_up, "invitations"));
    return invitations_list(db, add_invitation, call, error);
}

bool invitations_issue(struct db *db, struct api_call *call, struct error *error)
{
    if (call->admin->settings.sign_up == SIGN_UP_OFF)
        return error_set_kind(error, ERROR_REFUSED, "sign-up is off; set sign_up = invitation");
    struct invitation invitation = {.id = random_uuid()};
    const char *note;
    int64_t valid_s;
    if (!api_text(call, "note", sizeof invitation.note, &note, error) ||
        !api_number(call, "uses", 1, MAX_USES, &invitation.uses_left, error) ||
        !api_number(call, "valid_s", 1, MAX_VALID_S, &valid_s, error))
        return false;
    text_copy(invitation.note, sizeof invitation.note, note);
    invitation.expires_unix_s = clock_unix_s() + valid_s;
    const struct secret code = secret_draw();
    return invitations_add(db, &invitation, &code, error) &&
           api_audit(db, &call->actor, NULL, error, "invited %s, for %" PRId64 " account%s", note,
                     invitation.uses_left, invitation.uses_left == 1 ? "" : "s") &&
           api_answer(call, json_pack("{so so}", "id", json_of_id(invitation.id), "url",
                                      json_sprintf("%s" LOGIN_SIGN_UP_PATH "#%s", call->base_url,
                                                   code.text)));
}

bool invitations_delete(struct db *db, struct api_call *call, struct error *error)
{
    struct invitation invitation;
    return invitations_withdraw(db, call->id, &invitation, error) &&
           api_audit(db, &call->actor, NULL, error, "withdrew the invitation for %s",
                     invitation.note);
}

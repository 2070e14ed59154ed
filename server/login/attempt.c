/* An attempt passes from thread to thread, and only one has it at a time:
 *
 *   HTTP      reads the form and checks the rate limit
 *   hashing   checks the password, reads the inventory and begins the session
 *   region    admits the agent or refuses
 *   reads     writes the reply, which a large inventory makes too slow for the region's thread */
#include "login/attempt.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/standing.h"
#include "login/reply.h"
#include "region/estate_copy.h"

#include <lludp/xmlrpc.h>

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_SIZE = 128 };

struct attempt {
    struct login *login;
    struct http_request *request;
    enum login_protocol protocol;
    lludp_address peer;
    struct reach reach;
    struct login_form form;
    struct account account;
    struct preferences preferences;
    struct economy economy;
    struct destination destination;
    struct session session;
    struct appearance appearance;
    struct standing standing;
    const char *region_refusal;
    lludp_llsd *reply;
};

/* Takes `reply`. */
static void send_reply(struct http_request *request, enum login_protocol protocol,
                       lludp_llsd *reply)
{
    if (protocol == LOGIN_LLSD) {
        http_reply_llsd(request, reply);
        return;
    }
    char *body = NULL;
    size_t size = 0;
    if (lludp_xmlrpc_format_response(reply, &body, &size) == LLUDP_OK)
        http_reply(request, HTTP_OK, HTTP_TYPE_XML, body, size);
    else
        http_reply_text(request, HTTP_INTERNAL_ERROR, "the server could not write its reply");
    lludp_llsd_free(reply);
}

static void finish(struct attempt *attempt)
{
    struct login *login = attempt->login;
    send_reply(attempt->request, attempt->protocol, attempt->reply);
    standing_free(&attempt->standing);
    sodium_memzero(attempt, sizeof *attempt);
    free(attempt);

    pthread_mutex_lock(&login->lock);
    if (--login->attempt_count == 0)
        pthread_cond_broadcast(&login->all_done);
    pthread_mutex_unlock(&login->lock);
}

static void refuse(struct attempt *attempt, const char *reason, const char *message)
{
    lludp_llsd_free(attempt->reply);
    attempt->reply = reply_refusal(reason, message);
    finish(attempt);
}

static void refuse_for_error(struct attempt *attempt, const struct error *error)
{
    log_error("a login from %s failed: %s", address_format_ip(attempt->peer.ip).text, error->text);
    refuse(attempt, "connect",
           "The server could not complete the login. Try again; its log says what went wrong.");
}

static bool refuse_if_limited(struct attempt *attempt)
{
    lludp_time_ms wait_ms = failures_wait_ms(attempt->login->failures, attempt->peer.ip,
                                             &attempt->form.name, clock_now_ms());
    if (wait_ms == 0)
        return false;
    char message[MESSAGE_SIZE];
    snprintf(message, sizeof message, "Too many failed logins. Try again in %" PRIu64 " s.",
             (wait_ms + 999) / 1000);
    refuse(attempt, "connect", message);
    return true;
}

/* The name is not logged: people type their password there by mistake. */
static void refuse_credentials(struct attempt *attempt)
{
    failures_add(attempt->login->failures, attempt->peer.ip, &attempt->form.name, clock_now_ms());
    log_info("refused a login from %s: wrong name or password",
             address_format_ip(attempt->peer.ip).text);
    refuse(attempt, "key", "The name or the password is wrong.");
}

static void conclude(struct attempt *attempt)
{
    const struct login_config *config = &attempt->login->config;
    const struct session *session = &attempt->session;
    if (attempt->region_refusal) {
        presence_end(config->presence, session->session_id);
        log_info("refused the login of %s %s: %s", session->first_name, session->last_name,
                 attempt->region_refusal);
        refuse(attempt, "connect", attempt->region_refusal);
        return;
    }
    log_info("%s %s logged in from %s with %s, and was sent to %s", session->first_name,
             session->last_name, address_format_ip(attempt->peer.ip).text, attempt->form.viewer,
             address_format(session->sim_address).text);
    struct destination home = destination_home(config, &attempt->account);
    reply_add_arrival(attempt->reply, session, &attempt->destination, &home, config->grid_name,
                      &attempt->economy);
    finish(attempt);
}

static void conclude_job(struct db *db, void *context)
{
    (void)db;
    conclude(context);
}

static void on_admission(const struct region_admission *admission, void *context)
{
    struct attempt *attempt = context;
    attempt->region_refusal = admission->refusal;
    attempt->destination.look_at = admission->look_at;
    if (!grid_submit(attempt->login->config.grid, GRID_READS, conclude_job, attempt))
        conclude(attempt);
}

static void describe_session(struct attempt *attempt)
{
    const struct region_identity *region = region_identity(attempt->destination.region);
    const struct account_name *name = &attempt->account.name;
    struct session *session = &attempt->session;
    if (attempt->reach.is_public)
        attempt->reach.ip = public_host_refresh(&attempt->login->public_host, clock_now_ms());
    *session = (struct session){
        .agent_id = attempt->account.id,
        .region_id = region->id,
        .region_size_m = region->size_m,
        .login_peer = attempt->peer,
        .sim_address = {attempt->reach.ip, region->address.port},
    };
    text_copy(session->first_name, sizeof session->first_name, name->first);
    text_copy(session->last_name, sizeof session->last_name, name->last);
    text_copy(session->base_url, sizeof session->base_url, attempt->reach.base_url);
}

static void announce(struct attempt *attempt)
{
    const struct destination *destination = &attempt->destination;
    if (!presence_begin(attempt->login->config.presence, &attempt->session)) {
        refuse(attempt, "connect", "The server is full. Try again when someone has left.");
        return;
    }
    struct region_arrival arrival = {.session = attempt->session,
                                     .start = destination->start,
                                     .position = destination->position,
                                     .look_at = destination->look_at,
                                     .home = attempt->account.home,
                                     .appearance = attempt->appearance,
                                     .standing = &attempt->standing,
                                     .god_level = attempt->account.god_level,
                                     .rating = attempt->preferences.rating,
                                     .hover_height_m = attempt->preferences.hover_height_m};
    region_expect_agent(destination->region, &arrival, on_admission, attempt);
}

static void authenticate(struct db *db, void *context)
{
    struct attempt *attempt = context;
    struct login *login = attempt->login;
    const struct login_form *form = &attempt->form;
    struct error error;
    if (login->closing) {
        refuse(attempt, "connect", "The server is shutting down.");
        return;
    }
    /* Again, or a burst of guesses would all be in the queue before the first had failed. */
    if (refuse_if_limited(attempt))
        return;
    if (!accounts_authenticate(db, form->has_name ? &form->name : NULL, &form->digest,
                               &attempt->account, &error)) {
        if (error.kind == ERROR_REFUSED)
            refuse_credentials(attempt);
        else
            refuse_for_error(attempt, &error);
        return;
    }
    failures_forgive(login->failures, attempt->peer.ip, &form->name);

    attempt->reply = lludp_llsd_map();
    struct affiliations affiliations;
    if (!standing_load(db, attempt->account.id, &attempt->standing, &affiliations, &error) ||
        !appearances_load(db, attempt->account.id, &attempt->appearance, &error) ||
        !preferences_load(db, attempt->account.id, &attempt->preferences, &error) ||
        !reply_add_friends(attempt->reply, db, attempt->account.id, &error) ||
        !reply_add_reminders(attempt->reply, db, attempt->account.id, &error) ||
        !economy_read(db, &attempt->economy, &error) ||
        !reply_add_inventory(attempt->reply, db, attempt->account.id, &error)) {
        refuse_for_error(attempt, &error);
        return;
    }
    reply_add_preferences(attempt->reply, &attempt->preferences);
    attempt->destination = destination_of(&login->config, form, &attempt->account);
    if (!estate_copy_refresh(attempt->destination.region, db, &error)) {
        refuse_for_error(attempt, &error);
        return;
    }
    describe_session(attempt);
    announce(attempt);
}

void attempt_start(struct login *login, struct http_request *request, enum login_protocol protocol,
                   const lludp_llsd *members, const struct reach *reach)
{
    static const char busy[] = "Too many people are logging in at once. Try again in a minute.";
    struct attempt *attempt = malloc(sizeof *attempt);
    if (!attempt) {
        send_reply(request, protocol, reply_refusal("connect", busy));
        return;
    }
    *attempt = (struct attempt){.login = login,
                                .request = request,
                                .protocol = protocol,
                                .peer = http_request_peer(request),
                                .reach = *reach};
    login_form_read(members, &attempt->form);
    pthread_mutex_lock(&login->lock);
    login->attempt_count++;
    pthread_mutex_unlock(&login->lock);

    if (!refuse_if_limited(attempt) &&
        !grid_submit(login->config.grid, GRID_HASHING, authenticate, attempt))
        refuse(attempt, "connect", busy);
}

/* An attempt passes from thread to thread, and only one has it at a time:
 *
 *   HTTP      reads the form and checks the rate limit
 *   hashing   checks the password and reads the inventory
 *   commits   makes it the account's session, and asks the region of an earlier one to settle
 *   reads     plans where to go, asks each of those regions in turn, and writes the reply */
#include "login/attempt.h"

#include "base/address.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/visits.h"
#include "login/reply.h"
#include "region/succession.h"

#include <lludp/xmlrpc.h>

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_SIZE = 128 };

static const char BUSY[] = "Too many people are logging in at once. Try again in a minute.";

struct attempt {
    struct login *login;
    struct http_request *request;
    enum login_protocol protocol;
    lludp_address peer;
    struct reach reach;
    struct login_form form;
    struct account account;
    struct economy economy;
    struct session session;
    struct whereabouts earlier;
    struct itinerary itinerary;
    struct admission admission;                 /* the latest answer */
    char first_refusal[ADMISSION_REFUSAL_SIZE]; /* of a region that answered, if any did */
    lludp_llsd *reply;
    enum login_outcome outcome;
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
    pthread_mutex_lock(&login->lock);
    login->outcomes[attempt->outcome]++;
    pthread_mutex_unlock(&login->lock);
    send_reply(attempt->request, attempt->protocol, attempt->reply);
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
    log_failure(error, "a login from %s failed", address_format_ip(attempt->peer.ip).text);
    refuse(
        attempt, "connect",
        error->is_database_away
            ? "The world's database cannot be reached at the moment. Try again in a minute."
            : "The server could not complete the login. Try again; its log says what went wrong.");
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
    attempt->outcome = LOGIN_RATE_LIMITED;
    refuse(attempt, "connect", message);
    return true;
}

/* The name is not logged: people type their password there by mistake. */
static void refuse_credentials(struct attempt *attempt)
{
    failures_add(attempt->login->failures, attempt->peer.ip, &attempt->form.name, clock_now_ms());
    log_info("refused a login from %s: wrong name or password",
             address_format_ip(attempt->peer.ip).text);
    attempt->outcome = LOGIN_WRONG_PASSWORD;
    refuse(attempt, "key", "The name or the password is wrong.");
}

static void pass_on(struct attempt *attempt, enum grid_queue queue, grid_job *job)
{
    if (attempt->login->closing)
        refuse(attempt, "connect", "The server is shutting down.");
    else if (!grid_submit(attempt->login->config.grid, queue, job, attempt))
        refuse(attempt, "connect", BUSY);
}

static void ask(struct attempt *attempt, lludp_uuid region_id, struct post_question question,
                post_answered *answered)
{
    struct login *login = attempt->login;
    post_ask(grid_post(login->config.grid), region_id, &question, login, answered, attempt);
}

static void welcome(struct attempt *attempt)
{
    const struct session *session = &attempt->session;
    const struct itinerary *itinerary = &attempt->itinerary;
    log_info("%s %s logged in from %s with %s, and was sent to %s", session->first_name,
             session->last_name, address_format_ip(attempt->peer.ip).text, attempt->form.viewer,
             address_format(attempt->admission.sim_address).text);
    attempt->outcome = LOGIN_ADMITTED;
    reply_add_arrival(attempt->reply, session, &attempt->admission, itinerary->trial.label,
                      &itinerary->home, attempt->login->greeting, &attempt->economy);
    finish(attempt);
}

static void turn_away(struct attempt *attempt)
{
    const char *reason = attempt->first_refusal[0]
                             ? attempt->first_refusal
                             : "No region is running at the moment. Try again in a minute.";
    log_info("refused the login of %s %s: %s", attempt->session.first_name,
             attempt->session.last_name, reason);
    attempt->outcome = LOGIN_REFUSED;
    refuse(attempt, "connect", reason);
}

static grid_job proceed;

static void on_admission(enum post_outcome outcome, lludp_llsd *answer, void *context)
{
    struct attempt *attempt = context;
    attempt->admission = admission_read(outcome, answer);
    lludp_llsd_free(answer);
    if (outcome == POST_UNANSWERED)
        itinerary_note_silence(&attempt->itinerary);
    if (outcome == POST_ANSWERED && !attempt->first_refusal[0])
        text_copy(attempt->first_refusal, sizeof attempt->first_refusal,
                  attempt->admission.refusal);
    pass_on(attempt, GRID_READS, proceed);
}

static void proceed(struct db *db, void *context)
{
    struct attempt *attempt = context;
    struct error error;
    if (attempt->admission.is_granted) {
        welcome(attempt);
    } else if (itinerary_advance(db, &attempt->itinerary, &error)) {
        const struct destination *trial = &attempt->itinerary.trial;
        const struct admission_request request = {.purpose = ADMISSION_LOGIN,
                                                  .session = attempt->session,
                                                  .start = trial->start,
                                                  .position = trial->position,
                                                  .look_at = trial->look_at};
        ask(attempt, trial->region.record.id, admission_question(&request), on_admission);
    } else if (error.kind == ERROR_NOT_FOUND) {
        turn_away(attempt);
    } else {
        refuse_for_error(attempt, &error);
    }
}

/* The account is read again, for the last place that an earlier session has left since. */
static void plan(struct db *db, void *context)
{
    struct attempt *attempt = context;
    struct error error;
    if (accounts_find(db, attempt->session.agent_id, &attempt->account, &error) &&
        itinerary_plan(db, &attempt->form, &attempt->account, &attempt->itinerary, &error))
        proceed(db, attempt);
    else
        refuse_for_error(attempt, &error);
}

static void on_succession(enum post_outcome outcome, lludp_llsd *answer, void *context)
{
    (void)outcome;
    lludp_llsd_free(answer);
    pass_on(context, GRID_READS, plan);
}

/* Disabling ends only a session that has been claimed, so the account is read again. */
static bool write_claim(struct db *db, void *context, struct error *error)
{
    struct attempt *attempt = context;
    const struct session *session = &attempt->session;
    return accounts_find(db, session->agent_id, &attempt->account, error) &&
           (attempt->account.is_disabled ||
            visits_claim(db, session->agent_id, session->session_id, &attempt->earlier, error));
}

static void claim(struct db *db, void *context)
{
    struct attempt *attempt = context;
    struct error error;
    if (!db_transaction(db, write_claim, attempt, &error)) {
        refuse_for_error(attempt, &error);
        return;
    }
    if (attempt->account.is_disabled) {
        refuse(attempt, "disabled", ACCOUNT_DISABLED_TEXT);
        return;
    }
    const struct whereabouts *earlier = &attempt->earlier;
    const lludp_uuid region_id =
        earlier->is_online ? earlier->region_id : attempt->account.last_place.region_id;
    if (lludp_uuid_is_null(earlier->session_id) || lludp_uuid_is_null(region_id))
        pass_on(attempt, GRID_READS, plan);
    else
        ask(attempt, region_id, succession_question(attempt->account.id, earlier->session_id),
            on_succession);
}

static void describe_session(struct attempt *attempt)
{
    const struct account_name *name = &attempt->account.name;
    struct session *session = &attempt->session;
    if (attempt->reach.is_public)
        attempt->reach.ip = public_host_refresh(&attempt->login->public_host, clock_now_ms());
    *session = (struct session){
        .agent_id = attempt->account.id,
        .login_peer = attempt->peer,
        .sim_address.ip = attempt->reach.ip,
        .is_public = attempt->reach.is_public,
    };
    session_draw_ids(session);
    text_copy(session->first_name, sizeof session->first_name, name->first);
    text_copy(session->last_name, sizeof session->last_name, name->last);
    text_copy(session->base_url, sizeof session->base_url, attempt->reach.base_url);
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
        if (attempt->account.is_disabled)
            refuse(attempt, "disabled", ACCOUNT_DISABLED_TEXT);
        else if (error.kind == ERROR_REFUSED)
            refuse_credentials(attempt);
        else
            refuse_for_error(attempt, &error);
        return;
    }
    failures_forgive(login->failures, attempt->peer.ip, &form->name);

    attempt->reply = lludp_llsd_map();
    struct preferences preferences;
    if (!preferences_load(db, attempt->account.id, &preferences, &error) ||
        !reply_add_friends(attempt->reply, db, attempt->account.id, &error) ||
        !reply_add_reminders(attempt->reply, db, attempt->account.id, &error) ||
        !economy_read(db, &attempt->economy, &error) ||
        !reply_add_inventory(attempt->reply, db, attempt->account.id, &error)) {
        refuse_for_error(attempt, &error);
        return;
    }
    reply_add_preferences(attempt->reply, &preferences);
    describe_session(attempt);
    pass_on(attempt, GRID_COMMITS, claim);
}

void attempt_start(struct login *login, struct http_request *request, enum login_protocol protocol,
                   const lludp_llsd *members, const struct reach *reach)
{
    struct attempt *attempt = malloc(sizeof *attempt);
    if (!attempt) {
        send_reply(request, protocol, reply_refusal("connect", BUSY));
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
        refuse(attempt, "connect", BUSY);
}

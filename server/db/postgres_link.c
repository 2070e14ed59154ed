/* libpq's blocking calls have no time limit, so requests are sent and read with poll(). */
#include "db/postgres_link.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "db/db.h"

enum {
    MIN_SERVER_VERSION = 130000,
    PATIENCE_MS = 130 * 1000, /* a little more than statement_timeout */
    INQUIRY_MS = 20 * 1000,
    INQUIRY_INTERVAL_MS = 100,
};

/* A scan of a table that is still small would make its transaction conflict with every writer of
 * that table. A plan made for one value would expect no rows of a new owner, however many are being
 * added. The keepalives end the session of a machine that has vanished, and so its locks. */
static const char SETTINGS[] =
    "SET statement_timeout = '120s'; SET lock_timeout = '5s';"
    "SET idle_in_transaction_session_timeout = '10min';"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;"
    "SET default_transaction_isolation = 'read committed';"
    "SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan; SET jit = off;"
    "SET client_encoding = 'UTF8';"
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout';"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off';"
    "SELECT extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time())";

static const char DAMAGED[] = "is damaged; restore it from a backup";
static const char CONFLICT[] = "is busy with other writers; try again";

static const struct explanation {
    const char *state;
    enum error_kind kind;
    const char *text;
} EXPLANATIONS[] = {
    {"40001", ERROR_BUSY, CONFLICT},
    {"40P01", ERROR_BUSY, CONFLICT},
    {"55P03", ERROR_BUSY, "is locked by another writer; try again when that has finished"},
    {"XX001", ERROR_FAILED, DAMAGED},
    {"XX002", ERROR_FAILED, DAMAGED},
};

static const char STATE_DISK_FULL[] = "53100";
static const char STATE_ALREADY_ABORTED[] = "25P02";

static int first_line_length(const char *text)
{
    return (int)strcspn(text, "\n");
}

/* The server's details are left out: they quote rows. */
static void explain(struct postgres_link *link, const PGresult *result, struct error *error)
{
    const char *state = libpq.resultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = libpq.resultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    state = state ? state : "";
    message = message ? message : libpq.resultErrorMessage(result);
    if (strcmp(state, STATE_ALREADY_ABORTED) == 0) {
        *error = link->abort_cause;
        return;
    }
    error_set(error, "%s: %.*s", link->name, first_line_length(message), message);
    for (size_t i = 0; i < sizeof EXPLANATIONS / sizeof EXPLANATIONS[0]; i++) {
        if (strcmp(state, EXPLANATIONS[i].state) == 0)
            error_set_kind(error, EXPLANATIONS[i].kind, "the database %s", EXPLANATIONS[i].text);
    }
    if (strcmp(state, STATE_DISK_FULL) == 0) {
        error_set(error, "%s cannot grow because the disk is full; free some space", link->name);
        error->is_disk_full = true;
    }
    link->abort_cause = *error;
}

static void hang_up(struct postgres_link *link)
{
    if (link->handle)
        libpq.finish(link->handle);
    link->handle = NULL;
}

static bool blame_absence(struct error *error)
{
    error->is_database_away = true;
    return false;
}

static bool went_away_unsaved(struct error *error)
{
    error_set_kind(error, ERROR_BUSY, "the database went away; try again");
    return blame_absence(error);
}

bool postgres_link_lose(struct postgres_link *link, struct error *error)
{
    if (link->handle)
        outage_note_loss(link->outage, link->outage_count, link->name);
    hang_up(link);
    /* The server undoes a transaction, but a statement on its own may have been committed. */
    if (link->is_in_transaction)
        return went_away_unsaved(error);
    error_set(error, "%s went away before it answered; check that it is running", link->name);
    return blame_absence(error);
}

/* Also takes in whatever has arrived. */
static bool wait_for(struct postgres_link *link, short events, struct error *error)
{
    struct pollfd watched = {.fd = libpq.socket(link->handle), .events = events};
    int count = 0;
    while (watched.fd >= 0 && (count = poll(&watched, 1, link->patience_ms)) < 0 && errno == EINTR)
        continue;
    return (count > 0 && libpq.consumeInput(link->handle)) || postgres_link_lose(link, error);
}

bool postgres_link_flush(struct postgres_link *link, struct error *error)
{
    for (int left; (left = libpq.flush(link->handle)) != 0;) {
        if (left < 0)
            return postgres_link_lose(link, error);
        if (!wait_for(link, POLLIN | POLLOUT, error))
            return false;
    }
    return true;
}

static bool receive(struct postgres_link *link, PGresult **result, struct error *error)
{
    *result = NULL;
    if (!link->handle)
        return postgres_link_lose(link, error);
    if (!postgres_link_flush(link, error))
        return false;
    while (libpq.isBusy(link->handle)) {
        if (!wait_for(link, POLLIN, error))
            return false;
    }
    *result = libpq.getResult(link->handle);
    if (*result)
        return true;
    if (libpq.status(link->handle) != CONNECTION_OK)
        return postgres_link_lose(link, error);
    link->is_in_transaction = libpq.transactionStatus(link->handle) != PQTRANS_IDLE;
    return true;
}

bool postgres_link_next(struct postgres_link *link, PGresult **result, struct error *error)
{
    if (!receive(link, result, error))
        return false;
    if (!*result || libpq.resultStatus(*result) != PGRES_FATAL_ERROR)
        return true;
    explain(link, *result, error);
    /* A full disk can also stop the server, and is then the better explanation. */
    struct error loss;
    do {
        libpq.clear(*result);
        if (!receive(link, result, &loss) && !error->is_disk_full)
            *error = loss;
    } while (*result);
    return false;
}

bool postgres_link_finish(struct postgres_link *link, int is_sent, char word[POSTGRES_WORD_SIZE],
                          struct error *error)
{
    if (word)
        *word = '\0';
    if (!is_sent)
        return postgres_link_lose(link, error);
    for (PGresult *result; postgres_link_next(link, &result, error); libpq.clear(result)) {
        if (!result)
            return true;
        if (word && libpq.ntuples(result) > 0 && libpq.nfields(result) > 0)
            text_copy(word, POSTGRES_WORD_SIZE,
                      libpq.getvalue(result, libpq.ntuples(result) - 1, 0));
    }
    return false;
}

static bool run(struct postgres_link *link, const char *sql, char word[POSTGRES_WORD_SIZE],
                struct error *error)
{
    return postgres_link_finish(link, libpq.sendQuery(link->handle, sql), word, error);
}

bool postgres_link_ask(struct postgres_link *link, const char *sql, char word[POSTGRES_WORD_SIZE],
                       struct error *error)
{
    return postgres_link_ready(link, error) && run(link, sql, word, error);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

static bool check_server(const struct postgres_link *link, struct error *error)
{
    if (libpq.status(link->handle) != CONNECTION_OK) {
        const char *message = libpq.errorMessage(link->handle);
        return error_set(error, "cannot reach PostgreSQL: %.*s; check the server and the URL",
                         first_line_length(message), message);
    }
    if (libpq.serverVersion(link->handle) < MIN_SERVER_VERSION)
        return error_set(error, "%s needs PostgreSQL 13 or later; upgrade it", link->name);
    const char *encoding = libpq.parameterStatus(link->handle, "server_encoding");
    return (encoding && strcmp(encoding, "UTF8") == 0) ||
           error_set(error, "%s is not in UTF-8; create one with ENCODING 'UTF8'", link->name);
}

static bool dial(struct postgres_link *link, struct error *error)
{
    /* The URL overrides what comes before it. A take-over finds a server's sessions by the name. */
    const char *const keys[] = {"connect_timeout",
                                "keepalives_idle",
                                "keepalives_interval",
                                "tcp_user_timeout",
                                "dbname",
                                "application_name",
                                NULL};
    const struct process_text name = process_describe("skerry");
    const char *const values[] = {"10", "10", "5", "25000", link->url, name.text, NULL};
    link->handle = libpq.connectdbParams(keys, values, true);
    if (!link->handle)
        return error_no_memory(error);
    libpq.setNoticeProcessor(link->handle, ignore_notice, NULL);
    libpq.setnonblocking(link->handle, true);
    if (libpq.status(link->handle) == CONNECTION_OK)
        snprintf(link->name, sizeof link->name, "the database %s", libpq.db(link->handle));
    if (!check_server(link, error) || !run(link, SETTINGS, link->last_crash, error)) {
        hang_up(link);
        return false;
    }
    link->generation++;
    link->outage_count = outage_note_connection(link->outage, link->name);
    return true;
}

static bool dial_again(struct postgres_link *link, struct error *error)
{
    if (!link->is_sentry && outage_is_silent(link->outage)) {
        error_set(error, "%s does not answer; check its machine and the network", link->name);
        return blame_absence(error);
    }
    const lludp_time_ms start_ms = clock_now_ms();
    if (dial(link, error))
        return true;
    outage_note_failure(link->outage, clock_now_ms() - start_ms, link->name, error);
    return blame_absence(error);
}

/* A server that has stopped has closed its end, which shows without sending anything. */
static bool is_hung_up(const struct postgres_link *link)
{
    struct pollfd watched = {.fd = libpq.socket(link->handle), .events = POLLIN};
    while (poll(&watched, 1, 0) > 0) {
        if (!libpq.consumeInput(link->handle))
            return true;
    }
    return libpq.status(link->handle) != CONNECTION_OK;
}

bool postgres_link_ready(struct postgres_link *link, struct error *error)
{
    if (link->is_in_transaction)
        return link->handle || postgres_link_lose(link, error);
    if (link->handle && is_hung_up(link))
        postgres_link_lose(link, error);
    return link->handle || dial_again(link, error);
}

/* A password with a bare @ or / in it would be read as part of these, which messages quote. */
static bool is_misread(const PQconninfoOption *option)
{
    if (!option->val)
        return false;
    if (strcmp(option->keyword, "port") == 0)
        return option->val[strspn(option->val, "0123456789,")] != '\0';
    return (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0) &&
           strchr(option->val, '@');
}

bool db_is_postgres_url(const char *text)
{
    return strncmp(text, "postgresql://", strlen("postgresql://")) == 0 ||
           strncmp(text, "postgres://", strlen("postgres://")) == 0;
}

bool db_check_postgres_url(const char *url, struct error *error)
{
    if (!libpq_load(error))
        return false;
    /* libpq's own complaints quote the URL. */
    PQconninfoOption *options = db_is_postgres_url(url) ? libpq.conninfoParse(url, NULL) : NULL;
    bool is_sound = options != NULL;
    for (const PQconninfoOption *option = options; is_sound && option->keyword; option++)
        is_sound = !is_misread(option);
    libpq.conninfoFree(options);
    return is_sound || error_set(error, "expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                                        "with any @, / or %% in a part written %%40, %%2F or %%25");
}

bool postgres_link_open(struct postgres_link *link, const char *url, struct error *error)
{
    *link = (struct postgres_link){.patience_ms = PATIENCE_MS,
                                   .url = strdup(url),
                                   .outage = &link->own_outage,
                                   .own_outage = DB_OUTAGE_INITIALIZER};
    if (!link->url)
        return error_no_memory(error);
    return db_check_postgres_url(url, error) && dial(link, error);
}

void postgres_link_share_outage(struct postgres_link *link, struct db_outage *outage,
                                bool is_sentry)
{
    link->outage = outage;
    link->is_sentry = is_sentry;
    link->outage_count = outage_note_connection(outage, link->name);
    if (is_sentry)
        outage_set_sentry(outage, true);
}

void postgres_link_close(struct postgres_link *link)
{
    if (link->is_sentry)
        outage_set_sentry(link->outage, false);
    hang_up(link);
    free(link->url);
}

/* Asks a new session what became of a commit whose answer was lost. A crash can hand the id of an
 * unfinished transaction to another, so after one only "aborted" is believed. */
static bool inquire(struct postgres_link *link, const char *id, struct error *error)
{
    char crash_before[POSTGRES_WORD_SIZE], status[POSTGRES_WORD_SIZE] = "", sql[256];
    text_copy(crash_before, sizeof crash_before, link->last_crash);
    snprintf(sql, sizeof sql,
             "SELECT CASE WHEN id >= age_limit THEN 'aborted' ELSE pg_xact_status(id) END"
             " FROM CAST('%s' AS xid8) AS id, pg_current_xact_id() AS age_limit",
             id);
    const lludp_time_ms deadline_ms = clock_now_ms() + INQUIRY_MS;
    while ((!postgres_link_ask(link, sql, status, error) || strcmp(status, "in progress") == 0) &&
           clock_now_ms() < deadline_ms)
        poll(NULL, 0, INQUIRY_INTERVAL_MS);

    if (strcmp(status, "aborted") == 0)
        return went_away_unsaved(error);
    if (strcmp(status, "committed") == 0 && strcmp(crash_before, link->last_crash) == 0)
        return true;
    error_set(error, "%s went away during a commit, which may or may not have been saved",
              link->name);
    log_error("%s (transaction %s)", error->text, id);
    error->may_be_saved = true;
    return false;
}

bool postgres_link_commit(struct postgres_link *link, struct error *error)
{
    /* This also fails in an aborted transaction, where COMMIT would roll back without an error. */
    char id[POSTGRES_WORD_SIZE];
    if (!postgres_link_ask(link, "SELECT pg_current_xact_id_if_assigned()", id, error))
        return false;
    if (run(link, "COMMIT", NULL, error))
        return true;
    if (link->handle || !*id) /* refused, or it wrote nothing */
        return false;
    link->is_in_transaction = false;
    return inquire(link, id, error);
}

void postgres_link_roll_back(struct postgres_link *link)
{
    struct error ignored;
    if (link->handle && link->is_in_transaction && !run(link, "ROLLBACK", NULL, &ignored))
        hang_up(link);
    link->is_in_transaction = false;
}

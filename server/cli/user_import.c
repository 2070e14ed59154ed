/* skerry user import: all of a file's accounts, or none.
 *
 * Everything is checked first, since hashing takes the time. Only the final inserts hold the
 * database's lock, so a running server is hardly disturbed. */
#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/account_sheet.h"
#include "grid/grid.h"

enum { MAX_COMPLAINTS_SHOWN = 20, HASHING_BATCH_ROWS = 128 };

struct import {
    const char *path;
    struct account_sheet sheet;
    struct password_hash *hashes; /* one for each row */
    size_t complaint_count;
};

static void complain(size_t line, const struct error *fault, void *context)
{
    struct import *import = context;
    if (import->complaint_count++ >= MAX_COMPLAINTS_SHOWN)
        return;
    struct error error = *fault;
    error_prefix(&error, "%s: line %zu", import->path, line);
    command_fail(&error);
}

static bool check_no_complaints(const struct import *import, struct error *error)
{
    if (import->complaint_count > MAX_COMPLAINTS_SHOWN)
        return error_set(error, "no account was added; correct those lines and %zu more",
                         import->complaint_count - MAX_COMPLAINTS_SHOWN);
    return import->complaint_count == 0 ||
           error_set(error, "no account was added; correct the file and import it again");
}

static bool read_sheet(struct import *import, struct error *error)
{
    if (!account_sheet_read(import->path, &import->sheet, complain, import, error))
        return error_prefix(error, "%s", import->path);
    return check_no_complaints(import, error) &&
           (import->sheet.row_count > 0 ||
            error_set(error, "%s: there is nothing under the header; add a line for each account",
                      import->path));
}

static bool check_names_are_free(struct db *db, struct import *import, struct error *error)
{
    for (size_t i = 0; i < import->sheet.row_count; i++) {
        const struct sheet_row *row = &import->sheet.rows[i];
        if (accounts_check_name_is_free(db, &row->name, error))
            continue;
        if (error->kind != ERROR_REFUSED)
            return false;
        complain(row->line, error, import);
    }
    return check_no_complaints(import, error);
}

struct hashing {
    const char *password;
    struct password_hash *hash;
    bool succeeded;
    struct error error;
};

static void hash_one(struct db *db, void *context)
{
    (void)db;
    struct hashing *hashing = context;
    hashing->succeeded = password_hash(hashing->password, hashing->hash, &hashing->error);
}

static bool hash_batch(struct grid *grid, struct import *import, size_t first, size_t count,
                       struct error *error)
{
    struct hashing batch[HASHING_BATCH_ROWS];
    for (size_t i = 0; i < count; i++) {
        batch[i] = (struct hashing){.password = import->sheet.rows[first + i].password,
                                    .hash = &import->hashes[first + i]};
        if (!grid_submit(grid, GRID_HASHING, hash_one, &batch[i]))
            error_no_memory(&batch[i].error);
    }
    grid_drain(grid);
    for (size_t i = 0; i < count; i++) {
        if (!batch[i].succeeded) {
            *error = batch[i].error;
            return false;
        }
    }
    return true;
}

static bool hash_passwords(struct grid *grid, struct import *import, struct error *error)
{
    const size_t total = import->sheet.row_count;
    import->hashes = calloc(total, sizeof *import->hashes);
    if (!import->hashes)
        return error_no_memory(error);
    const bool shows_progress = total > HASHING_BATCH_ROWS && isatty(STDERR_FILENO);
    bool succeeded = true;
    for (size_t done = 0; succeeded && done < total; done += HASHING_BATCH_ROWS) {
        if (shows_progress)
            fprintf(stderr, "\rHashing passwords: %zu of %zu", done, total);
        const size_t count = total - done < HASHING_BATCH_ROWS ? total - done : HASHING_BATCH_ROWS;
        succeeded = hash_batch(grid, import, done, count, error);
    }
    if (shows_progress)
        fputs("\r\033[K", stderr);
    return succeeded;
}

static bool create_accounts(struct db *db, void *context, struct error *error)
{
    const struct import *import = context;
    for (size_t i = 0; i < import->sheet.row_count; i++) {
        const struct sheet_row *row = &import->sheet.rows[i];
        const struct new_account details = {
            .name = row->name, .password = import->hashes[i], .email = row->email, .id = row->id};
        lludp_uuid id;
        if (!accounts_create(db, &details, &id, error))
            return error_prefix(error, "no account was added: %s: line %zu", import->path,
                                row->line);
    }
    return true;
}

static enum exit_status run(const struct call *call)
{
    struct error error;
    struct import import = {.path = call->operands[0]};
    struct grid *grid = read_sheet(&import, &error) ? command_open_grid(call, &error) : NULL;
    const bool succeeded = grid && check_names_are_free(grid_db(grid), &import, &error) &&
                           hash_passwords(grid, &import, &error) &&
                           db_transaction(grid_db(grid), create_accounts, &import, &error);
    if (succeeded)
        printf("Added %zu %s.\n", import.sheet.row_count,
               import.sheet.row_count == 1 ? "account" : "accounts");
    grid_close(grid);
    account_sheet_free(&import.sheet);
    free(import.hashes);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command user_import_command = {
    .name = "user import",
    .summary = "Create accounts from CSV: first,last,password[,email][,uuid]",
    .operands = {"FILE.csv"},
    .run = run,
};

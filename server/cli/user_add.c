/* skerry user add. The password never appears among the arguments, which other users can read. */
#include "cli/command.h"

#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "grid/accounts.h"
#include "grid/estate.h"
#include "grid/grid.h"

enum { OPTION_PASSWORD_STDIN, OPTION_ADMIN };

/* Room for the longest password with a byte-order mark and CR LF, and to see that one is longer. */
enum { LINE_SIZE = PASSWORD_MAX_BYTES + 8 };

/* What Windows tools put before the text that they pipe or save. */
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* The first line of standard input, without its ending. False if it holds a NUL. */
static bool read_line(char *line, size_t size)
{
    size_t length = 0;
    for (int next; length + 1 < size && (next = getchar()) != EOF && next != '\n';)
        line[length++] = (char)next;
    if (length > 0 && line[length - 1] == '\r')
        length--;
    line[length] = '\0';
    return strlen(line) == length;
}

static bool read_line_unseen(char *line, size_t size)
{
    struct termios usual;
    if (tcgetattr(STDIN_FILENO, &usual) != 0)
        return read_line(line, size);
    struct termios quiet = usual;
    quiet.c_lflag = (quiet.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
    fputs("Password: ", stderr);
    const bool is_text = read_line(line, size);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return is_text;
}

static bool read_and_hash_password(struct password_hash *hash, struct error *error)
{
    char line[LINE_SIZE];
    if (!read_line_unseen(line, sizeof line))
        return error_set(error, "standard input is not UTF-8 text; send the password as one line");
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    const bool has_mark = strncmp(line, BYTE_ORDER_MARK, mark_size) == 0;
    return password_hash(has_mark ? line + mark_size : line, hash, error);
}

static bool add(struct db *db, const struct new_account *details, struct error *error)
{
    lludp_uuid id;
    struct estate estate;
    if (!accounts_create(db, details, &id, error) ||
        !estate_load(db, ESTATE_FIRST_ID, &estate, error))
        return false;
    printf("Added %s %s (%s)%s%s.\n", details->name.first, details->name.last,
           lludp_uuid_format(id).text, details->is_admin ? " as an admin" : "",
           lludp_uuid_equal(estate.owner_id, id) ? " and the estate's owner" : "");
    return true;
}

static enum exit_status run(const struct call *call)
{
    if (!call->options[OPTION_PASSWORD_STDIN])
        return command_wrong_call(call, "pass --password-stdin, then type or pipe in the password");

    struct error error;
    struct new_account details = {.is_admin = call->options[OPTION_ADMIN] != NULL};
    if (!account_name_parse(call->operands[0], &details.name, &error) ||
        !read_and_hash_password(&details.password, &error))
        return command_fail(&error);

    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded = grid && add(grid_db(grid), &details, &error);
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

const struct command user_add_command = {
    .name = "user add",
    .summary = "Create an account",
    .operands = {"\"First Last\""},
    .options =
        {
            [OPTION_PASSWORD_STDIN] = {"password-stdin", NULL,
                                       "read the password from standard input (required)"},
            [OPTION_ADMIN] = {"admin", NULL, "give god powers; the first admin owns the estate"},
        },
    .run = run,
};

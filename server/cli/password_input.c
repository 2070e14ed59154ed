#include "cli/password_input.h"

#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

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

bool password_input_hash(struct password_hash *hash, struct error *error)
{
    char line[LINE_SIZE];
    if (!read_line_unseen(line, sizeof line))
        return error_set(error, "standard input is not UTF-8 text; send the password as one line");
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    const bool has_mark = strncmp(line, BYTE_ORDER_MARK, mark_size) == 0;
    return password_hash(has_mark ? line + mark_size : line, hash, error);
}

/* Cuts chunks of bytes into lines. */
#include "benchfmt/lines.h"

#include "benchfmt/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool check_not_utf16(const char *data, size_t size, struct error *err)
{
    if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
        return error_set(err, "the text is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'");
    return true;
}

static bool check_size(size_t size, struct error *err)
{
    return size <= TEXT_LIMIT ||
           error_set(err, "the text is larger than the limit of %zu GiB", TEXT_LIMIT >> 30);
}

static bool end_line(struct line_splitter *splitter, struct error *err)
{
    char *text = splitter->line.data;
    bool ok = splitter->number++ > 0 || check_not_utf16(text, splitter->line.size, err);
    if (ok && strlen(text) == splitter->line.size) {
        /* On any line, since files get concatenated. */
        if (starts_with(text, UTF8_BYTE_ORDER_MARK))
            text += strlen(UTF8_BYTE_ORDER_MARK);
        ok = splitter->handler(splitter->context, text, splitter->number, err);
    }
    buffer_clear(&splitter->line);
    return ok;
}

/* The first CR or LF from `start`, else `size`. Windows keep it linear if either never comes. */
static size_t line_end(const char *data, size_t start, size_t size)
{
    enum { WINDOW = 256 };
    for (; start < size; start += WINDOW) {
        size_t window = MIN(size - start, WINDOW);
        const char *from = data + start, *lf = memchr(from, '\n', window);
        const char *cr = memchr(from, '\r', lf ? (size_t)(lf - from) : window);
        if (cr || lf)
            return (size_t)((cr ? cr : lf) - data);
    }
    return size;
}

bool lines_feed(struct line_splitter *splitter, const char *data, size_t size, struct error *err)
{
    splitter->total += size;
    if (!check_size(splitter->total, err))
        return false;
    for (size_t start = 0, end; start < size; start = end + 1) {
        end = line_end(data, start, size);
        if (splitter->line.size + (end - start) > LINE_LIMIT)
            return error_set(err, "line %zu is longer than the limit of %zu MiB",
                             splitter->number + 1, LINE_LIMIT >> 20);
        buffer_append(&splitter->line, data + start, end - start);
        bool ends_crlf = splitter->after_cr && end == start && data[end] == '\n';
        splitter->after_cr = end < size && data[end] == '\r';
        if (end < size && !ends_crlf && !end_line(splitter, err))
            return false;
    }
    return true;
}

bool lines_finish(struct line_splitter *splitter, bool ok, struct error *err)
{
    splitter->unterminated = true;
    ok = ok && (splitter->line.size == 0 || end_line(splitter, err));
    buffer_free(&splitter->line);
    return ok;
}

bool lines_parse(const char *data, size_t size, line_handler *handler, void *context,
                 struct error *err)
{
    struct line_splitter splitter = {.handler = handler, .context = context};
    return lines_finish(&splitter, lines_feed(&splitter, data, size, err), err);
}

static bool feed_file(struct line_splitter *splitter, int fd, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && !check_size((size_t)status.st_size, err))
        return false;
    char chunk[1 << 16];
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno != EINTR)
            return error_errno(err, "cannot read");
        if (got > 0 && !lines_feed(splitter, chunk, (size_t)got, err))
            return false;
    }
    return true;
}

bool lines_read(struct line_splitter *splitter, const char *path, struct error *err)
{
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot open %s", path);
    bool ok = lines_finish(splitter, feed_file(splitter, fd, err), err);
    if (!standard)
        close(fd);
    return ok || error_wrap(err, "%s", input_name(path));
}

/* Keeps output in a file in memory, or reads it from a pipe on a thread. */
#include "runner/process/output.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

int output_open(struct error *err)
{
    int fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
        error_format_errno(err, "cannot make a file for a command's output");
    else
        fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

void output_tail(int fd, size_t limit, struct buffer *into)
{
    struct buffer text = {0};
    off_t start = MAX(lseek(fd, 0, SEEK_END) - (off_t)limit, 0);
    ssize_t got = pread(fd, buffer_reserve(&text, limit), limit, start);
    buffer_advance(&text, (size_t)MAX(got, 0));
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i])
            text.data[i] = ' ';
    text_trim(text.data);
    const char *whole_lines = strchr(text.data, '\n');
    buffer_printf(into, "%s%s", start ? "..." : "", start && whole_lines ? whole_lines : text.data);
    buffer_free(&text);
}

bool output_quote(int fd, struct error *err)
{
    struct buffer text = {0};
    output_tail(fd, sizeof err->text * 2 / 3, &text);
    if (text.size)
        error_format(err, "%s\n%s", err->text, text.data);
    buffer_free(&text);
    return false;
}

bool output_capture(struct spawn spawn, struct supervision *supervision, struct buffer *into,
                    struct error *err)
{
    enum { OUTPUT_LIMIT = 256 << 20 };
    int fd = spawn.out_fd = spawn.err_fd = output_open(err);
    if (fd < 0)
        return false;
    bool ok = process_run_under(&spawn, supervision, err);
    char *path = xprintf("/proc/self/fd/%d", fd);
    ok = file_read(path, OUTPUT_LIMIT, into, err) && ok;
    free(path);
    close(fd);
    return ok;
}

bool shell_run(const char *text, struct spawn spawn, int fd, struct supervision *supervision,
               struct error *err)
{
    spawn.argv = (char *const[]){"sh", "-c", "--", (char *)text, NULL};
    spawn.out_fd = spawn.err_fd = fd;
    return process_run_under(&spawn, supervision, err);
}

static void *read_all(void *context)
{
    struct output_reader *reader = context;
    unsigned char chunk[1 << 16];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(reader->read_fd, chunk, sizeof chunk))) > 0;) {
        reader->digest.size += (uint64_t)got;
        reader->digest.checksum = crc32_z(reader->digest.checksum, chunk, (size_t)got);
    }
    return NULL;
}

bool output_reader_open(struct output_reader *reader, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "cannot make a pipe");
    *reader = (struct output_reader){.fd = ends[1], .read_fd = ends[0]};
    errno = pthread_create(&reader->thread, NULL, read_all, reader);
    if (!errno)
        return true;
    error_format_errno(err, "cannot start a thread");
    close(ends[0]);
    close(ends[1]);
    return false;
}

struct output_digest output_reader_close(struct output_reader *reader)
{
    close(reader->fd);
    pthread_join(reader->thread, NULL);
    close(reader->read_fd);
    return reader->digest;
}

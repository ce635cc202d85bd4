/* Turns hey's flags into libcurl's options. */
#include "runner/http/request.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "base/version.h"

#include <ctype.h>
#include <string.h>

enum { BODY_LIMIT = 1 << 30 };

static const char token_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                       "0123456789!#$%&'*+-.^_`|~";

struct request {
    const struct request_options *options;
    CURLU *url;
    char *method;
    struct buffer body;
    bool has_body;
    struct curl_slist *headers;
};

static bool set_url(struct request *request, const char *url, struct error *err)
{
    if (strncasecmp(url, "http://", 7) != 0 && strncasecmp(url, "https://", 8) != 0)
        return error_set(err, "the URL \"%s\" must start with http:// or https://", url);
    request->url = curl_url();
    CURLUcode code = curl_url_set(request->url, CURLUPART_URL, url, CURLU_PATH_AS_IS);
    return code == CURLUE_OK || error_set(err, "bad URL \"%s\": %s", url, curl_url_strerror(code));
}

static bool set_method(struct request *request, const char *method, struct error *err)
{
    if (!*method || method[strspn(method, token_characters)])
        return error_set(err, "bad value \"%s\" for -m: expected a method, such as POST", method);
    request->method = xstrdup(method);
    for (char *at = request->method; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return true;
}

static bool is_method(const struct request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static bool set_body(struct request *request, struct error *err)
{
    const struct request_options *options = request->options;
    if (options->body && options->body_path)
        return error_set(err, "-d and -D both give the body: use one of them");
    /* Servers expect a length with these methods, even if it is 0. */
    request->has_body = options->body || options->body_path || is_method(request, "POST") ||
                        is_method(request, "PUT") || is_method(request, "PATCH");
    if (request->has_body && is_method(request, "HEAD"))
        return error_set(err, "a HEAD request cannot have a body");
    if (options->body)
        buffer_puts(&request->body, options->body);
    return !options->body_path || file_read(options->body_path, BODY_LIMIT, &request->body, err);
}

/* Frees the line. */
static void append_header(struct request *request, char *line)
{
    request->headers = curl_slist_append(request->headers, line);
    free(line);
}

static bool add_users_header(struct request *request, const char *header, struct error *err)
{
    int name = (int)strspn(header, token_characters);
    if (name == 0 || header[name] != ':' || strpbrk(header, "\r\n"))
        return error_set(err, "bad value for -H: expected \"Name: value\" on one line");
    const char *value = header + name + 1 + strspn(header + name + 1, " \t");
    /* To libcurl "Name:" means no such header, and "Name;" an empty one. */
    append_header(request, xprintf("%.*s%s%s", name, header, *value ? ": " : ";", value));
    return true;
}

static void add_default_header(struct request *request, const char *name, const char *value)
{
    const struct strings *given = &request->options->headers;
    for (size_t i = 0; i < given->count; i++)
        if (strncasecmp(given->items[i], name, strlen(name)) == 0)
            return;
    append_header(request, xprintf("%s %s", name, value));
}

static bool set_headers(struct request *request, struct error *err)
{
    const struct request_options *options = request->options;
    for (size_t i = 0; i < options->headers.count; i++)
        if (!add_users_header(request, options->headers.items[i], err))
            return false;
    if (options->content_type && strpbrk(options->content_type, "\r\n"))
        return error_set(err, "the value of -T must be on one line");
    if (options->content_type || request->has_body)
        add_default_header(
            request, "Content-Type:", options->content_type ? options->content_type : "text/html");
    /* Else libcurl would wait for "100 Continue" before it sends a large body. */
    if (request->has_body)
        add_default_header(request, "Expect:", "");
    if (options->disable_keepalive)
        add_default_header(request, "Connection:", "close");
    return true;
}

struct request *request_new(const struct request_options *options, struct error *err)
{
    struct request *request = xcalloc(1, sizeof *request);
    request->options = options;
    if (set_url(request, options->url, err) && set_method(request, options->method, err) &&
        set_body(request, err) && set_headers(request, err))
        return request;
    request_free(request);
    return NULL;
}

void request_free(struct request *request)
{
    if (!request)
        return;
    curl_url_cleanup(request->url);
    curl_slist_free_all(request->headers);
    buffer_free(&request->body);
    free(request->method);
    free(request);
}

char *request_describe(const struct request *request)
{
    CURLU *public = curl_url_dup(request->url);
    char *url = NULL;
    curl_url_set(public, CURLUPART_USER, NULL, 0);
    curl_url_set(public, CURLUPART_PASSWORD, NULL, 0);
    curl_url_get(public, CURLUPART_URL, &url, 0);
    char *text = secrets_mask_words((char *[]){request->method, url, NULL});
    curl_free(url);
    curl_url_cleanup(public);
    return text;
}

CURL *request_open_handle(const struct request *request)
{
    const struct request_options *options = request->options;
    CURL *handle = curl_easy_init();
    if (!handle)
        return NULL;
    curl_easy_setopt(handle, CURLOPT_CURLU, request->url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");    /* whatever the environment says */
    curl_easy_setopt(handle, CURLOPT_NOPROXY, "*"); /* spares each request a search of it */
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "cperf/" CPERF_RELEASE);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, request->headers);
    curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, (long)options->disable_keepalive);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, options->insecure ? 0L : 1L);
    curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, options->insecure ? 0L : 2L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                     (long)((options->timeout_ns + MILLISECOND - 1) / MILLISECOND));
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)is_method(request, "HEAD"));
    if (request->has_body) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, buffer_text(&request->body));
    }
    return handle;
}

/* Events are buffered and written in batches, so memory is bounded. A crash loses only the last batch and the closing
 * bracket, which viewers do not need. The text is valid JSON for any name and in any locale. */
#include "profile/trace.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  BATCH_BYTES = 64 << 10,
  MAX_QUEUES = 256,            /* later ones share the last track */
  FIRST_QUEUE_TRACK = 1 << 23, /* above every thread's id */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace {
  bool open;
  int file, process;
  double origin;
  ek_text path, batch;
  int queue_count;
  struct queue {
    const ek_exec *exec;
    const ek_device *device;
  } queues[MAX_QUEUES];
} trace;

/* The length of the well-formed UTF-8 sequence of two bytes or more that starts here, or 0. */
static size_t sequence_length(const unsigned char *bytes) {
  const unsigned char lead = bytes[0];
  if (lead < 0xc2 || lead > 0xf4) return 0;
  if (bytes[1] < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)) return 0;
  if (bytes[1] > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (size_t k = 2; k < length; k++)
    if ((bytes[k] & 0xc0) != 0x80) return 0;
  return length;
}

/* Perfetto 52 shows most escapes as they are written, so the shortest is best. But it never finishes loading a string
 * that ends in the short form of a backslash. */
static void put_escaped(unsigned char byte, bool last) {
  static const char letters[0x80] = {['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
  if (byte >= 0x80)
    ek_text_printf(&trace.batch, "\xef\xbf\xbd"); /* U+FFFD, the replacement character */
  else if (letters[byte] && !(last && byte == '\\'))
    ek_text_printf(&trace.batch, "\\%c", letters[byte]);
  else
    ek_text_printf(&trace.batch, "\\u%04x", byte);
}

static void put_string(const char *string) {
  ek_text_append(&trace.batch, "\"", 1);
  while (*string) {
    const unsigned char byte = (unsigned char)*string;
    const bool plain = byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
    const size_t length = plain ? 1 : sequence_length((const unsigned char *)string);
    if (length)
      ek_text_append(&trace.batch, string, length);
    else
      put_escaped(byte, !string[1]);
    string += length + !length;
  }
  ek_text_append(&trace.batch, "\"", 1);
}

static int64_t nanoseconds(double time) { return time > trace.origin ? (int64_t)(1e9 * (time - trace.origin)) : 0; }

static void put_time(const char *key, int64_t time) {
  ek_text_printf(&trace.batch, ",\"%s\":%" PRId64 ".%03" PRId64, key, time / 1000, time % 1000);
}

static void put_track_name(const char *kind, int track, const char *name) {
  ek_text_printf(&trace.batch, "{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"%s\",\"args\":{\"name\":", trace.process,
                 track, kind);
  put_string(name);
  ek_text_printf(&trace.batch, "}}");
}

static void close_file(void) {
  if (trace.open) close(trace.file);
  ek_text_free(&trace.path), ek_text_free(&trace.batch);
  trace = (struct trace){0};
}

/* Writes the batch. If that fails the trace ends with a warning, and the program goes on. */
static void flush(void) {
  int error = trace.batch.failed ? ENOMEM : 0;
  for (size_t done = 0; done < trace.batch.length && !error;) {
    const ssize_t count = write(trace.file, trace.batch.data + done, trace.batch.length - done);
    if (count >= 0)
      done += (size_t)count;
    else if (errno != EINTR)
      error = errno;
  }
  ek_text_free(&trace.batch);
  if (!error) return;
  ek_warn("the trace \"%s\" is cut short: %s.", ek_text_string(&trace.path), strerror(error));
  close_file();
}

ek_status ek_trace_open(const char *path, double origin) {
  close_file(); /* the child of a fork inherits its parent's trace */
  if (!*path) return EK_OK;
  trace.process = getpid();
  trace.origin = origin;
  const char *const mark = strstr(path, "%p");
  if (mark) ek_text_printf(&trace.path, "%.*s%d", (int)(mark - path), path, trace.process);
  ek_text_printf(&trace.path, "%s", mark ? mark + 2 : path);
  if (!trace.path.failed) trace.file = open(trace.path.data, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  trace.open = !trace.path.failed && trace.file >= 0;
  if (!trace.open) {
    ek_error_set(EK_ERROR_IO, "cannot create \"%s\", which the setting 'trace' names: %s.", path, strerror(errno));
    close_file();
    return EK_ERROR_IO;
  }
  ek_text_printf(&trace.batch, "[");
  put_track_name("process_name", trace.process, program_invocation_short_name);
  return EK_OK;
}

int ek_trace_track(const ek_exec *exec) {
  static _Thread_local int thread;
  if (!thread) thread = (int)syscall(SYS_gettid);
  if (!exec) return thread;

  pthread_mutex_lock(&lock);
  int k = 0;
  while (k < trace.queue_count && (trace.queues[k].exec != exec || trace.queues[k].device != exec->device)) k++;
  if (trace.open && k == trace.queue_count && k < MAX_QUEUES) {
    trace.queues[trace.queue_count++] = (struct queue){exec, exec->device};
    ek_text_printf(&trace.batch, ",\n");
    put_track_name("thread_name", FIRST_QUEUE_TRACK + k, exec->device->name);
  }
  pthread_mutex_unlock(&lock);
  return FIRST_QUEUE_TRACK + k;
}

void ek_trace_write(const ek_timing *timing) {
  static const char *const categories[EK_ROW_KINDS] = {[EK_ROW_KERNEL] = "kernel",
                                                       [EK_ROW_TRANSFER] = "transfer",
                                                       [EK_ROW_COMPILATION] = "compilation",
                                                       [EK_ROW_RANGE] = "region",
                                                       [EK_ROW_MEMORY] = "memory"};
  const ek_row *const row = timing->row;
  pthread_mutex_lock(&lock);
  if (trace.open) {
    ek_text_printf(&trace.batch, ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"cat\":\"%s\",\"name\":", trace.process,
                   timing->track, categories[row->kind]);
    put_string(row->name);
    put_time("ts", nanoseconds(timing->begin));
    put_time("dur", nanoseconds(timing->end) - nanoseconds(timing->begin));
    if (*row->where)
      ek_text_printf(&trace.batch, ",\"args\":{\"where\":\"%s\",\"bytes\":%.0f}", row->where, timing->bytes);
    ek_text_printf(&trace.batch, "}");
    if (trace.batch.length >= BATCH_BYTES || trace.batch.failed) flush();
  }
  pthread_mutex_unlock(&lock);
}

void ek_trace_close(void) {
  pthread_mutex_lock(&lock);
  if (trace.open) {
    ek_text_printf(&trace.batch, "]\n");
    flush();
    close_file();
  }
  pthread_mutex_unlock(&lock);
}

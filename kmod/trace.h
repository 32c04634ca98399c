/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints. A task is known by its pool and ticket, never by its address. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kpool

#if !defined(_KPOOL_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _KPOOL_TRACE_H

#include <linux/tracepoint.h>

#include <kpool_netlink.h>

/* For the fast paths, where the compiler would load the arguments in any case. */
#define kpool_trace(event, ...)				\
	do {						\
		if (trace_##event##_enabled())		\
			trace_##event(__VA_ARGS__);	\
	} while (0)

#define KPOOL_TRACE_POOL	__array(char, pool, KPOOL_NAME_MAX + 1)
#define KPOOL_TRACE_TASK	__array(char, task, KPOOL_TASK_NAME_MAX + 1)
#define kpool_trace_copy(field)	strscpy_pad(__entry->field, field, sizeof(__entry->field))

TRACE_EVENT(kpool_submit,
	    TP_PROTO(const char *pool, const char *task, u64 ticket),
	    TP_ARGS(pool, task, ticket),
	    TP_STRUCT__entry(KPOOL_TRACE_POOL KPOOL_TRACE_TASK __field(u64, ticket)),
	    TP_fast_assign(kpool_trace_copy(pool);
			   kpool_trace_copy(task);
			   __entry->ticket = ticket;),
	    TP_printk("pool=%s task=%s ticket=%llu", __entry->pool, __entry->task, __entry->ticket)
);

TRACE_EVENT(kpool_reject,
	    TP_PROTO(const char *pool, const char *task, int error),
	    TP_ARGS(pool, task, error),
	    TP_STRUCT__entry(KPOOL_TRACE_POOL KPOOL_TRACE_TASK __field(int, error)),
	    TP_fast_assign(kpool_trace_copy(pool);
			   kpool_trace_copy(task);
			   __entry->error = error;),
	    TP_printk("pool=%s task=%s error=%d", __entry->pool, __entry->task, __entry->error)
);

/* An event class would give the last field one name in all three. */
#define KPOOL_CALLBACK_EVENT(event, type, field, format)			\
	TRACE_EVENT(event,							\
		TP_PROTO(const char *pool, const char *task, u64 ticket, type field), \
		TP_ARGS(pool, task, ticket, field),				\
		TP_STRUCT__entry(KPOOL_TRACE_POOL KPOOL_TRACE_TASK		\
				 __field(u64, ticket) __field(type, field)),	\
		TP_fast_assign(kpool_trace_copy(pool);				\
			       kpool_trace_copy(task);				\
			       __entry->ticket = ticket;			\
			       __entry->field = field;),			\
		TP_printk("pool=%s task=%s ticket=%llu " #field "=" format,	\
			  __entry->pool, __entry->task, __entry->ticket, __entry->field))

KPOOL_CALLBACK_EVENT(kpool_start, u64, wait_ns, "%llu");
KPOOL_CALLBACK_EVENT(kpool_end, u64, run_ns, "%llu");
KPOOL_CALLBACK_EVENT(kpool_drop, int, reason, "%d");

DECLARE_EVENT_CLASS(kpool_worker,
		    TP_PROTO(const char *pool, u32 number),
		    TP_ARGS(pool, number),
		    TP_STRUCT__entry(KPOOL_TRACE_POOL __field(u32, number)),
		    TP_fast_assign(kpool_trace_copy(pool);
				   __entry->number = number;),
		    TP_printk("pool=%s number=%u", __entry->pool, __entry->number)
);

DEFINE_EVENT(kpool_worker, kpool_worker_start,
	     TP_PROTO(const char *pool, u32 number),
	     TP_ARGS(pool, number)
);

DEFINE_EVENT(kpool_worker, kpool_worker_exit,
	     TP_PROTO(const char *pool, u32 number),
	     TP_ARGS(pool, number)
);

#endif /* _KPOOL_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>

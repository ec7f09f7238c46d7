/* Memory for the objects that users hold by pointer: queues and graphs. No address is handed out twice, and a freed
 * cell stays readable for the rest of the process. So a pointer that outlives its object can always be recognised, and
 * never comes to name a newer one. Any thread may call these. */
#ifndef EK_RUNTIME_CELLS_H
#define EK_RUNTIME_CELLS_H

enum { EK_CELL_SIZE = 128 };

/* EK_CELL_SIZE bytes of zeros, aligned to that size. NULL if memory runs out. */
void *ek_cell_alloc(void);

/* The caller first clears the member by which it tells a live object. The others may keep their values for a while. */
void ek_cell_free(void *cell);

#endif

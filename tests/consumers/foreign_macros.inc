// The macros of Qt, windows.h and X11 that look like ordinary names.

// Qt
#define signals public
#define slots
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)

// windows.h
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define cdecl
#define pascal __stdcall
#define small char
#define hyper __int64
#define interface struct
#define exception_code _exception_code
#define exception_info (struct _EXCEPTION_POINTERS*)_exception_info
#define Yield()
#define IN
#define OUT
#define OPTIONAL
#define CONST const
#define VOID void
#define ERROR 0
#define IGNORE 0
#define DELETE 0x10000L
#define INFINITE 0xFFFFFFFF
#define ABSOLUTE 1
#define RELATIVE 2
#define TRUE 1
#define FALSE 0

// X11
#define None 0L
#define Bool int
#define Status int
#define True 1
#define False 0
#define Success 0
#define Always 2
#define Above 0
#define Below 1
#define Opposite 4
#define Complex 0
#define Convex 2
#define Expose 12
#define Unsorted 0

// Rust's standard library imports this function, and Wine 8 lacks its DLL.
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T length) {
    return RtlGenRandom(buffer, (ULONG)length);
}

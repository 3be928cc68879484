import asyncio
import time


async def s(q):
    return await asyncio.to_thread(time.sleep, 999)

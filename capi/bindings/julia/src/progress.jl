# A callback may yield, wait for other tasks and call Sheaf, none of which is safe below a frame of libsheaf: its
# state belongs to the thread. So the operation runs on a thread of this package, where it never waits for
# the callback, and the caller's task takes its reports from a channel.

mutable struct Reporter
    const operation::Function
    const reports::Channel{Tuple{Int64,Int64}}  # closed when the operation has ended
    @atomic cancelled::Bool
    failure::Union{Nothing,Exception}
end

function report(reporter::Reporter, done::Int64, total::Int64)
    isready(reporter.reports) || put!(reporter.reports, (done, total))  # a slow callback gets no backlog
    return Int32(@atomic reporter.cancelled)
end

# The threads are kept, since Julia never reuses the number of one that it adopted. `@threadcall` has such a pool,
# but hangs in Julia 1.10 when several threads use it.
const waiting = Channel{Reporter}(Inf)
const unfinished = Threads.Atomic{Int}(0)
const started = Ref(0)  # under the lock of `waiting`

@noinline function run_next()
    reporter = take!(waiting)
    try
        reporter.operation()
    catch failure
        reporter.failure = failure
    end
    Threads.atomic_sub!(unfinished, 1)
    close(reporter.reports)
    return nothing
end

function serve(::Ptr{Cvoid})::Ptr{Cvoid}
    while true
        run_next()
    end
end

function start_thread()
    thread, entry = Ref{Culong}(), @cfunction(serve, Ptr{Cvoid}, (Ptr{Cvoid},))
    errno = @ccall pthread_create(thread::Ptr{Culong}, C_NULL::Ptr{Cvoid}, entry::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint
    errno == 0 || systemerror("pthread_create", errno)
end

# Each of Julia's threads may have a call under way, and its callback another. Further calls wait their turn.
function submit(reporter::Reporter)
    @lock waiting begin
        if started[] <= unfinished[] && started[] < 2Threads.nthreads()
            start_thread()
            started[] += 1
        end
        Threads.atomic_add!(unfinished, 1)
        put!(waiting, reporter)
    end
end

function with_progress(operation::Function, context::Ptr{Cvoid}, @nospecialize(progress))
    reporter = Reporter(operation, Channel{Tuple{Int64,Int64}}(1), false, nothing)
    callback = @cfunction(report, Int32, (Ref{Reporter}, Int64, Int64))
    check(sheaf_context_set_progress(context, callback, pointer_from_objref(reporter)))
    submit(reporter)
    try
        for (done, total) in reporter.reports
            progress(done, total)
        end
    finally
        @atomic reporter.cancelled = true
        # The operation still uses the caller's arrays, so not even an interrupt may cut this short.
        while isopen(reporter.reports)
            try
                take!(reporter.reports)
            catch
            end
        end
    end
    reporter.failure === nothing || throw(reporter.failure)
    return nothing
end

-- For wrk: asks for random files of a list, several at a time on each connection, and prints the
-- totals and the histogram of latencies. Its arguments are the list, the depth and perhaps a range.
local BATCH_COUNT = 4096
local batches, turn = {}, 0

function init(arguments)
  local paths = {}
  for path in io.lines(arguments[1]) do
    paths[#paths + 1] = path
  end
  math.randomseed(1)
  for batch = 1, BATCH_COUNT do
    local requests = {}
    for i = 1, tonumber(arguments[2]) do
      requests[i] = wrk.format("GET", paths[math.random(#paths)], { Range = arguments[3] })
    end
    batches[batch] = table.concat(requests)
  end
end

function request()
  turn = turn % BATCH_COUNT + 1
  return batches[turn]
end

function done(summary, latency)
  local errors = summary.errors
  local failures = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print("totals", summary.duration, summary.requests, summary.bytes, failures)
  for i = 1, #latency do
    print("latency", latency(i))
  end
end

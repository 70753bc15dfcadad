#!/bin/sh
# Works on the `fulfilment` queue over HTTP alone, as a worker in any language can.
#
#   API_KEY=... sh examples/fulfilment-worker.sh
#
# The key needs the scopes queues:write and orders:write. CORRAL_URL is the service's address.
set -u
: "${API_KEY:?set it to an API key of the service}"
api="${CORRAL_URL:-http://127.0.0.1:3000}/v1"

# Each of these calls is safe to repeat, so curl retries a 503 or a refused connection.
# The key goes by standard input, where other users of the machine cannot see it.
call() {
  printf 'Authorization: Bearer %s\n' "$API_KEY" |
    curl --silent --show-error --max-time 30 --retry 8 --retry-connrefused \
      --header @- --header 'Content-Type: application/json' "$@"
}
post() { call --fail --data "$2" "$api/queues/fulfilment$1"; }
fulfil() { call --request POST --output /dev/null --write-out '%{http_code}' "$api/orders/$1/fulfil"; }

# Prints the job's id, token and order id, or nothing. jq would do as well as Node.
fields='
  const [job] = JSON.parse(fs.readFileSync(0, "utf8")).items;
  job ? [job.id, job.token, encodeURIComponent(job.data?.orderId ?? "")].join(" ") : ""'

# An empty batch adds nothing, and shows at once if the key is wrong.
post /jobs/batch '{"items": []}' >/dev/null || exit 1

while :; do
  # A worker outlasts a service that crashed, and an outage longer than curl's retries.
  reply=$(post /reserve '{"waitMs": 20000}') || { sleep 1; continue; }
  read -r id token order <<END
$(printf '%s' "$reply" | node -p "$fields")
END
  [ -n "$id" ] || continue

  if [ -z "$order" ]; then
    post "/jobs/$id/fail" "{\"token\": \"$token\", \"error\": \"The job has no orderId.\", \"retry\": false}" >/dev/null
    continue
  fi
  # Once an order is fulfilled it cannot be cancelled, so this comes first.
  case $(fulfil "$order") in
    200 | 404) ;; # With a 404, the order is not one of this shop's, and there is nothing to mark.
    403) echo "order $order was not marked as fulfilled: the key lacks orders:write" >&2 ;;
    409)
      post "/jobs/$id/complete" "{\"token\": \"$token\"}" >/dev/null && echo "skipped order $order"
      continue
      ;;
    *)
      post "/jobs/$id/fail" "{\"token\": \"$token\", \"error\": \"The order could not be marked.\"}" >/dev/null
      continue
      ;;
  esac
  # The work goes here. If it can outlast the 30 s lease, post the token to /jobs/$id/extend meanwhile.
  post "/jobs/$id/complete" "{\"token\": \"$token\"}" >/dev/null && echo "packed order $order"
done

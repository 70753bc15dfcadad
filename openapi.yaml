# Generated from the route declarations by `npm run openapi`.
openapi: 3.1.0
info:
  title: Corral
  version: 0.2.0
  description: Leaderboards, sessions, rate limits, queues, notifications and eviction control on Redis, over a
    cached product catalog. Durations are whole milliseconds, instants are ISO 8601 in UTC, and prices are
    decimal strings.
  license:
    name: MIT
    identifier: MIT
servers:
  - url: .
tags:
  - name: Catalog
    description: Products in Postgres, behind the cache
  - name: Orders
    description: Orders, each with its effects exactly once
  - name: Outbox
    description: Effects that are committed in Postgres and have not reached Redis yet
  - name: Cache
    description: Stampede protection for clients in any language
  - name: Locks
    description: Fair locks and semaphores, with fences
  - name: Leaderboards
    description: Exact scores and ranks on sorted sets
  - name: Sessions
    description: Sessions as hashes with a TTL
  - name: Limiters
    description: Rate limits shared by every instance
  - name: Queues
    description: Jobs with leases, retries and schedules
  - name: Notifications
    description: Live messages that resume
  - name: Followers
    description: Who follows a topic
  - name: Eviction
    description: Each Redis server's policy and memory
  - name: API keys
    description: Keys with scopes, made and revoked at run time
  - name: Service
    description: Health, metrics and this document
paths:
  /v1/products/import:
    post:
      operationId: importProducts
      tags:
        - Catalog
      summary: Create and update products from a CSV or .xlsx file
      description: All or nothing, unless `skipInvalid`. Up to 100 MB, in UTF-8 unless `Content-Type` names a
        charset. Exports of Shopify, WooCommerce, Magento and PrestaShop, and Google's feed, are read as they
        are. A blank cell clears its field, and a column that the file lacks leaves its field alone.
      security:
        - apiKey:
            - products:write
      parameters:
        - in: query
          name: sku
          schema:
            description: The header of the sku column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the sku column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: name
          schema:
            description: The header of the name column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the name column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: price
          schema:
            description: The header of the price column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the price column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: category
          schema:
            description: The header of the category column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the category column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: stock
          schema:
            description: The header of the stock column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the stock column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: tags
          schema:
            description: The header of the tags column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the tags column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: description
          schema:
            description: The header of the description column, if it is not a usual one. Empty leaves it alone
            type: string
            maxLength: 256
          description: The header of the description column, if it is not a usual one. Empty leaves it alone
        - in: query
          name: format
          schema:
            description: Whose file it is, where its headers mislead. `plain` reads any file as a price list
            type: string
            enum:
              - plain
              - shopify
              - woocommerce
              - magento
              - prestashop
              - google
          description: Whose file it is, where its headers mislead. `plain` reads any file as a price list
        - in: query
          name: sheet
          schema:
            description: The sheet to read, in a workbook where several hold products
            type: string
            minLength: 1
            maxLength: 256
          description: The sheet to read, in a workbook where several hold products
        - in: query
          name: delimiter
          schema:
            description: By default, the one that splits the header row. `tab` also works
            type: string
            enum:
              - ","
              - ;
              - "\t"
              - "|"
          description: By default, the one that splits the header row. `tab` also works
        - in: query
          name: decimal
          schema:
            description: The decimal mark. Needed only if the file does not show how to read `2,400`
            type: string
            enum:
              - .
              - ","
          description: The decimal mark. Needed only if the file does not show how to read `2,400`
        - in: query
          name: skipInvalid
          schema:
            description: Import the sound rows, and report the others
            type: boolean
          description: Import the sound rows, and report the others
        - in: query
          name: dryRun
          schema:
            description: Write nothing, and also give `sample` and `previewToken`
            type: boolean
          description: Write nothing, and also give `sample` and `previewToken`
        - in: query
          name: previewToken
          schema:
            description: From a dry run. If the import would now make other changes, it is a 412 and writes nothing
            type: string
            minLength: 1
            maxLength: 256
          description: From a dry run. If the import would now make other changes, it is a 412 and writes nothing
      requestBody:
        required: true
        content:
          text/csv:
            example: |
              sku,name,price,category,stock,tags,description
              FL-001,Bread flour 25 kg,30.99,flour,120,organic,
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                created: 40
                updated: 2
                unchanged: 0
                skipped: 1
                errors:
                  - line: 7
                    column: Price
                    message: The price "call us" is not a number.
                format: plain
                columns:
                  used:
                    sku: SKU
                    name: Name
                    price: Price
                  consulted: []
                  ignored:
                    - Cost
                warnings: []
              schema:
                $ref: "#/components/schemas/ImportResult"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IMPORT_REJECTED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-BUSY-CLOSED"
  /v1/products/export:
    get:
      operationId: exportProducts
      tags:
        - Catalog
      summary: Download every product as CSV
      description: The file imports back unchanged, and a spreadsheet runs none of it as a formula.
      security:
        - apiKey:
            - products:read
      parameters: []
      responses:
        "200":
          description: OK
          content:
            text/csv:
              example: |
                sku,name,price,category,stock,tags,description
                FL-001,Bread flour 25 kg,30.99,flour,120,organic,
              schema:
                type: string
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/products:
    get:
      operationId: listProducts
      tags:
        - Catalog
      summary: List, search and sort products
      security:
        - {}
        - apiKey:
            - products:read
        - session: []
      parameters:
        - in: query
          name: category
          schema:
            description: Only this category, in any letter case
            type: string
            minLength: 1
            maxLength: 256
          description: Only this category, in any letter case
        - in: query
          name: tag
          schema:
            description: Only products with exactly this tag
            type: string
            minLength: 1
            maxLength: 256
          description: Only products with exactly this tag
        - in: query
          name: q
          schema:
            maxLength: 256
            description: Words, or their starts, in the SKU, name, category and tags, whatever the case and accents. An
              exact SKU comes first
            type: string
          description: Words, or their starts, in the SKU, name, category and tags, whatever the case and accents. An
            exact SKU comes first
        - in: query
          name: sort
          schema:
            description: By default `sku`. `-price` is the dearest first
            type: string
            enum:
              - sku
              - name
              - price
              - -price
          description: By default `sku`. `-price` is the dearest first
        - in: query
          name: minPrice
          schema:
            description: This price or more, such as 9.50
            type: string
          description: This price or more, such as 9.50
        - in: query
          name: maxPrice
          schema:
            description: This price or less
            type: string
          description: This price or less
        - in: query
          name: inStock
          schema:
            description: Only what can be ordered, or only what is sold out
            type: boolean
          description: Only what can be ordered, or only what is sold out
        - in: query
          name: sku
          schema:
            description: "A basket, as `sku=a&sku=b`: these products in this order, without the unknown ones"
            maxItems: 200
            type: array
            items:
              type: string
              minLength: 1
              maxLength: 256
          description: "A basket, as `sku=a&sku=b`: these products in this order, without the unknown ones"
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: header
          name: If-None-Match
          schema:
            description: An earlier ETag. If it still holds, the reply is 304
            type: string
          description: An earlier ETag. If it still holds, the reply is 304
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
          content:
            application/json:
              example:
                items:
                  - sku: FL-001
                    name: Strong white flour, 25 kg
                    price: "30.99"
                    category: flour
                    tags:
                      - campaign
                    inStock: true
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ListedProduct"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - sku: FL-001
                      name: Strong white flour, 25 kg
                      price: "30.99"
                      category: flour
                      tags:
                        - campaign
                      inStock: true
                  next: null
        "304":
          description: Not Modified
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-BUSY-LOAD_TIMEOUT-WAIT_TIMEOUT-CLOSED"
  /v1/products/{sku}:
    get:
      operationId: getProduct
      tags:
        - Catalog
      summary: Read a product
      security:
        - {}
        - apiKey:
            - products:read
        - session: []
      parameters:
        - in: path
          name: sku
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: FL-001
        - in: header
          name: If-None-Match
          schema:
            description: An earlier ETag. If it still holds, the reply is 304
            type: string
          description: An earlier ETag. If it still holds, the reply is 304
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
          content:
            application/json:
              example:
                sku: FL-001
                name: Strong white flour, 25 kg
                price: "30.99"
                category: flour
                tags:
                  - campaign
                description: null
                stock: 200
              schema:
                $ref: "#/components/schemas/Product"
        "304":
          description: Not Modified
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-BUSY-LOAD_TIMEOUT-WAIT_TIMEOUT-CLOSED"
    put:
      operationId: putProduct
      tags:
        - Catalog
      summary: Create or replace a product
      description: A field that is left out becomes empty, `stock` included.
      security:
        - apiKey:
            - products:write
      parameters:
        - in: path
          name: sku
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: FL-001
        - in: header
          name: If-Match
          schema:
            description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
            type: string
          description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
        - in: header
          name: If-None-Match
          schema:
            description: "`*` writes only if nothing is there yet, and else the reply is 412"
            type: string
          description: "`*` writes only if nothing is there yet, and else the reply is 412"
      requestBody:
        required: true
        content:
          application/json:
            example:
              name: Strong white flour, 25 kg
              price: "30.99"
              category: flour
              tags:
                - campaign
              stock: 200
            schema:
              $ref: "#/components/schemas/ProductFields"
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: The written product's, for the `If-Match` of a next write
              schema:
                description: The written product's, for the `If-Match` of a next write
                type: string
          content:
            application/json:
              example:
                sku: FL-001
                name: Strong white flour, 25 kg
                price: "30.99"
                category: flour
                tags:
                  - campaign
                description: null
                stock: 200
              schema:
                $ref: "#/components/schemas/Product"
        "201":
          description: Created
          headers:
            ETag:
              description: The written product's, for the `If-Match` of a next write
              schema:
                description: The written product's, for the `If-Match` of a next write
                type: string
          content:
            application/json:
              example:
                sku: FL-001
                name: Strong white flour, 25 kg
                price: "30.99"
                category: flour
                tags:
                  - campaign
                description: null
                stock: 200
              schema:
                $ref: "#/components/schemas/Product"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
    patch:
      operationId: updateProduct
      tags:
        - Catalog
      summary: Change some fields of a product
      security:
        - apiKey:
            - products:write
      parameters:
        - in: path
          name: sku
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: FL-001
        - in: header
          name: If-Match
          schema:
            description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
            type: string
          description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
        - in: header
          name: If-None-Match
          schema:
            description: "`*` writes only if nothing is there yet, and else the reply is 412"
            type: string
          description: "`*` writes only if nothing is there yet, and else the reply is 412"
      requestBody:
        required: false
        content:
          application/json:
            example:
              price: "28.50"
            schema:
              $ref: "#/components/schemas/ProductChanges"
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: The written product's, for the `If-Match` of a next write
              schema:
                description: The written product's, for the `If-Match` of a next write
                type: string
          content:
            application/json:
              example:
                sku: FL-001
                name: Strong white flour, 25 kg
                price: "30.99"
                category: flour
                tags:
                  - campaign
                description: null
                stock: 200
              schema:
                $ref: "#/components/schemas/Product"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
    delete:
      operationId: deleteProduct
      tags:
        - Catalog
      summary: Delete a product
      security:
        - apiKey:
            - products:write
      parameters:
        - in: path
          name: sku
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: FL-001
        - in: header
          name: If-Match
          schema:
            description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
            type: string
          description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
        - in: header
          name: If-None-Match
          schema:
            description: "`*` writes only if nothing is there yet, and else the reply is 412"
            type: string
          description: "`*` writes only if nothing is there yet, and else the reply is 412"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/products/{sku}/stock:
    post:
      operationId: changeStock
      tags:
        - Catalog
      summary: Add to a product's stock, or take from it
      security:
        - apiKey:
            - products:write
      parameters:
        - in: path
          name: sku
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: FL-001
        - in: header
          name: If-Match
          schema:
            description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
            type: string
          description: An ETag. Unless it is still the current one, the reply is 412 and nothing is written
        - in: header
          name: If-None-Match
          schema:
            description: "`*` writes only if nothing is there yet, and else the reply is 412"
            type: string
          description: "`*` writes only if nothing is there yet, and else the reply is 412"
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              delta: -3
            schema:
              $ref: "#/components/schemas/StockChange"
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: The written product's, for the `If-Match` of a next write
              schema:
                description: The written product's, for the `If-Match` of a next write
                type: string
          content:
            application/json:
              example:
                sku: FL-001
                name: Strong white flour, 25 kg
                price: "30.99"
                category: flour
                tags:
                  - campaign
                description: null
                stock: 200
              schema:
                $ref: "#/components/schemas/Product"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/OUT_OF_STOCK-STOCK_NOT_COUNTED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH-OUT_OF_RANGE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/categories:
    get:
      operationId: listCategories
      tags:
        - Catalog
      summary: List categories, with the number of products in each
      security:
        - {}
        - apiKey:
            - products:read
        - session: []
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: header
          name: If-None-Match
          schema:
            description: An earlier ETag. If it still holds, the reply is 304
            type: string
          description: An earlier ETag. If it still holds, the reply is 304
      responses:
        "200":
          description: OK
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
          content:
            application/json:
              example:
                items:
                  - name: flour
                    count: 20
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Category"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - name: flour
                      count: 20
                  next: null
        "304":
          description: Not Modified
          headers:
            ETag:
              description: Changes with the body, and is the same on every instance
              schema:
                description: Changes with the body, and is the same on every instance
                type: string
            Cache-Status:
              description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
              schema:
                description: RFC 9211, such as `corral; hit; ttl=42` or `corral; fwd=miss; stored`
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-BUSY-LOAD_TIMEOUT-WAIT_TIMEOUT-CLOSED"
  /v1/orders:
    post:
      operationId: placeOrder
      tags:
        - Orders
      summary: Place an order
      description: Takes the stock of every line or of none. Soon after, the units are added to the board
        `bestsellers`, the queue `fulfilment` gets a job, and the user's channel gets `order.placed`.
      security:
        - apiKey:
            - orders:write
        - session: []
      parameters:
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              userId: user123
              items:
                - sku: FL-001
                  quantity: 2
            schema:
              $ref: "#/components/schemas/NewOrder"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                userId: user123
                status: placed
                total: "61.98"
                items:
                  - sku: FL-001
                    name: Strong white flour, 25 kg
                    quantity: 2
                    price: "30.99"
                reference: PO-8841
                metadata:
                  deliverTo: Back door
                createdAt: 2026-03-02T09:30:00.000Z
                fulfilledAt: null
                cancelledAt: null
              schema:
                $ref: "#/components/schemas/Order"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "409":
          $ref: "#/components/responses/OUT_OF_STOCK-PRICE_CHANGED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH-UNKNOWN_SKU"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-BUSY-CLOSED"
    get:
      operationId: listOrders
      tags:
        - Orders
      summary: List orders, newest first
      security:
        - apiKey:
            - orders:read
        - session: []
      parameters:
        - in: query
          name: userId
          schema:
            description: Only this user's. A cookie always gets its own alone
            type: string
            minLength: 1
            maxLength: 256
          description: Only this user's. A cookie always gets its own alone
        - in: query
          name: status
          schema:
            type: string
            enum:
              - placed
              - fulfilled
              - cancelled
        - in: query
          name: since
          schema:
            description: Placed at or after this ISO time, or this date in UTC
            type: string
            maxLength: 64
          description: Placed at or after this ISO time, or this date in UTC
        - in: query
          name: until
          schema:
            description: Placed before this ISO time, or this date in UTC
            type: string
            maxLength: 64
          description: Placed before this ISO time, or this date in UTC
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                    userId: user123
                    status: placed
                    total: "61.98"
                    items:
                      - sku: FL-001
                        name: Strong white flour, 25 kg
                        quantity: 2
                        price: "30.99"
                    reference: PO-8841
                    metadata:
                      deliverTo: Back door
                    createdAt: 2026-03-02T09:30:00.000Z
                    fulfilledAt: null
                    cancelledAt: null
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Order"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                      userId: user123
                      status: placed
                      total: "61.98"
                      items:
                        - sku: FL-001
                          name: Strong white flour, 25 kg
                          quantity: 2
                          price: "30.99"
                      reference: PO-8841
                      metadata:
                        deliverTo: Back door
                      createdAt: 2026-03-02T09:30:00.000Z
                      fulfilledAt: null
                      cancelledAt: null
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/orders/{id}:
    get:
      operationId: getOrder
      tags:
        - Orders
      summary: Read an order
      description: With a cookie, another user's order is not found.
      security:
        - apiKey:
            - orders:read
        - session: []
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                userId: user123
                status: placed
                total: "61.98"
                items:
                  - sku: FL-001
                    name: Strong white flour, 25 kg
                    quantity: 2
                    price: "30.99"
                reference: PO-8841
                metadata:
                  deliverTo: Back door
                createdAt: 2026-03-02T09:30:00.000Z
                fulfilledAt: null
                cancelledAt: null
              schema:
                $ref: "#/components/schemas/Order"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/orders/{id}/cancel:
    post:
      operationId: cancelOrder
      tags:
        - Orders
      summary: Cancel an order
      description: Returns the stock that the order took. Soon after, its units leave `bestsellers`, its job is
        cancelled, and the user's channel gets `order.cancelled`. A repeat changes nothing. With a cookie, a
        user may cancel their own order for 30 minutes by default, and then gets 403.
      security:
        - apiKey:
            - orders:write
        - session: []
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                userId: user123
                status: placed
                total: "61.98"
                items:
                  - sku: FL-001
                    name: Strong white flour, 25 kg
                    quantity: 2
                    price: "30.99"
                reference: PO-8841
                metadata:
                  deliverTo: Back door
                createdAt: 2026-03-02T09:30:00.000Z
                fulfilledAt: null
                cancelledAt: null
              schema:
                $ref: "#/components/schemas/Order"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/WRONG_ORDER_STATE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/orders/{id}/fulfil:
    post:
      operationId: fulfilOrder
      tags:
        - Orders
      summary: Mark an order as fulfilled
      description: After this it cannot be cancelled. A repeat changes nothing.
      security:
        - apiKey:
            - orders:write
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
                userId: user123
                status: placed
                total: "61.98"
                items:
                  - sku: FL-001
                    name: Strong white flour, 25 kg
                    quantity: 2
                    price: "30.99"
                reference: PO-8841
                metadata:
                  deliverTo: Back door
                createdAt: 2026-03-02T09:30:00.000Z
                fulfilledAt: null
                cancelledAt: null
              schema:
                $ref: "#/components/schemas/Order"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/WRONG_ORDER_STATE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/outbox:
    get:
      operationId: getOutbox
      tags:
        - Outbox
      summary: Read the outbox's backlog
      security:
        - apiKey:
            - outbox:read
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                pending: 12
                oldestAgeMs: 41000
                failingCount: 1
                failing:
                  - id: 5d2c7a90-3e1b-4f6a-8c44-1b9e0f7d2a63
                    kind: job
                    target: fulfilment
                    attempts: 8
                    error: "QUEUE_FULL: this would take the queue past its maxLength, so nothing was added."
                    createdAt: 2026-03-02T09:30:00.000Z
                    nextTryAt: 2026-03-02T09:30:44.000Z
              schema:
                $ref: "#/components/schemas/OutboxStatus"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/outbox/effects/{id}:
    delete:
      operationId: discardEffect
      tags:
        - Outbox
      summary: Give up a pending effect
      description: For one that can never be applied. Those that wait behind it go on.
      security:
        - apiKey:
            - outbox:write
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABA\
            SE_UNAVAILABLE-CLOSED"
  /v1/cache/entries/{key}/acquire:
    post:
      operationId: acquireCacheEntry
      tags:
        - Cache
      summary: Get a value, or the lease to load it
      description: "200 gives the value, at once or after another client's load. 201 gives the lease: read your
        source now, then PUT the value, or release the lease if that fails. 503 after `waitMs`."
      security:
        - apiKey:
            - cache:write
      parameters:
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: price:FL-001
      requestBody:
        required: false
        content:
          application/json:
            example:
              tags:
                - category:flour
              leaseMs: 10000
              waitMs: 10000
            schema:
              $ref: "#/components/schemas/CacheAcquisition"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                value:
                  sku: FL-001
                  price: "30.99"
              schema:
                $ref: "#/components/schemas/CacheValue"
        "201":
          description: Created
          content:
            application/json:
              example:
                lease: Zk3v0Qm8yTn1XbLw
              schema:
                $ref: "#/components/schemas/CacheLease"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-W\
            AIT_TIMEOUT-CLOSED"
  /v1/cache/entries/{key}:
    put:
      operationId: putCacheEntry
      tags:
        - Cache
      summary: Store the value that was loaded under a lease
      description: "409 if the lease ran out or an invalidation revoked it: the value may be out of date."
      security:
        - apiKey:
            - cache:write
      parameters:
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: price:FL-001
      requestBody:
        required: true
        content:
          application/json:
            example:
              lease: Zk3v0Qm8yTn1XbLw
              value:
                sku: FL-001
                price: "30.99"
              ttlMs: 60000
              jitterMs: 10000
            schema:
              $ref: "#/components/schemas/CacheFill"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "409":
          $ref: "#/components/responses/LEASE_LOST"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    get:
      operationId: getCacheEntry
      tags:
        - Cache
      summary: Get a value, without waiting or taking the lease
      security:
        - apiKey:
            - cache:read
      parameters:
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: price:FL-001
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                value:
                  sku: FL-001
                  price: "30.99"
              schema:
                $ref: "#/components/schemas/CacheValue"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteCacheEntry
      tags:
        - Cache
      summary: Invalidate an entry, and revoke its lease
      security:
        - apiKey:
            - cache:write
      parameters:
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: price:FL-001
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/cache/entries/{key}/release:
    post:
      operationId: releaseCacheEntry
      tags:
        - Cache
      summary: Give up a lease, so that another client can load
      security:
        - apiKey:
            - cache:write
      parameters:
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: price:FL-001
      requestBody:
        required: true
        content:
          application/json:
            example:
              lease: Zk3v0Qm8yTn1XbLw
            schema:
              $ref: "#/components/schemas/CacheLease"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/cache/tags/{tag}:
    delete:
      operationId: deleteCacheTag
      tags:
        - Cache
      summary: Invalidate every entry that was acquired with a tag
      security:
        - apiKey:
            - cache:write
      parameters:
        - in: path
          name: tag
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: category:flour
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/cache/stats:
    get:
      operationId: getCacheStats
      tags:
        - Cache
      summary: This instance's counters, the catalog's reads included
      security:
        - apiKey:
            - cache:read
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                hits: 9500
                misses: 500
                loads: 3
                coalesced: 499
                refreshes: 2
              schema:
                $ref: "#/components/schemas/CacheStats"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/locks/{name}/acquire:
    post:
      operationId: acquireLock
      tags:
        - Locks
      summary: Wait for a permit
      description: Callers are served in order of arrival, those of the library among them. 503 `WAIT_TIMEOUT` if no
        permit came free within `waitMs`. A client that disconnects leaves the line.
      security:
        - apiKey:
            - locks:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: invoice-42
          required: true
          example: invoice-42
      requestBody:
        required: false
        content:
          application/json:
            example:
              leaseMs: 10000
              waitMs: 10000
            schema:
              $ref: "#/components/schemas/LockAcquisition"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
                fence: 1798553400000000
                validForMs: 8998
              schema:
                $ref: "#/components/schemas/LockLease"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "409":
          $ref: "#/components/responses/LEASE_LOST"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-W\
            AIT_TIMEOUT-CLOSED"
  /v1/locks/{name}/extend:
    post:
      operationId: extendLock
      tags:
        - Locks
      summary: Make a lease last at least leaseMs from now
      security:
        - apiKey:
            - locks:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: invoice-42
          required: true
          example: invoice-42
      requestBody:
        required: true
        content:
          application/json:
            example:
              lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
              leaseMs: 10000
            schema:
              $ref: "#/components/schemas/LockExtension"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
                fence: 1798553400000000
                validForMs: 8998
              schema:
                $ref: "#/components/schemas/LockLease"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "409":
          $ref: "#/components/responses/LEASE_LOST"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/locks/{name}/release:
    post:
      operationId: releaseLock
      tags:
        - Locks
      summary: Give a permit back
      description: "Repeating it is safe: it never frees another holder's permit."
      security:
        - apiKey:
            - locks:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: invoice-42
          required: true
          example: invoice-42
      requestBody:
        required: true
        content:
          application/json:
            example:
              lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
            schema:
              $ref: "#/components/schemas/LockRelease"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                released: true
              schema:
                $ref: "#/components/schemas/LockReleased"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/locks/{name}:
    get:
      operationId: getLock
      tags:
        - Locks
      summary: Who holds a lock, and who waits
      security:
        - apiKey:
            - locks:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: invoice-42
          required: true
          example: invoice-42
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: invoice-42
                holderCount: 1
                waiterCount: 0
                holders:
                  - fence: 1798553400000000
                    permits: 1
                    owner: web-1:4242
                    requestedAt: 2026-12-29T14:10:00.000Z
                    expiresAt: 2026-12-29T14:10:10.000Z
                waiters: []
              schema:
                $ref: "#/components/schemas/LockStatus"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/locks:
    get:
      operationId: listLocks
      tags:
        - Locks
      summary: The locks that are held, by name
      security:
        - apiKey:
            - locks:read
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - name: invoice-42
                    holderCount: 1
                    waiterCount: 0
                    holders:
                      - fence: 1798553400000000
                        permits: 1
                        owner: web-1:4242
                        requestedAt: 2026-12-29T14:10:00.000Z
                        expiresAt: 2026-12-29T14:10:10.000Z
                    waiters: []
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/LockStatus"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - name: invoice-42
                      holderCount: 1
                      waiterCount: 0
                      holders:
                        - fence: 1798553400000000
                          permits: 1
                          owner: web-1:4242
                          requestedAt: 2026-12-29T14:10:00.000Z
                          expiresAt: 2026-12-29T14:10:10.000Z
                      waiters: []
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/leaderboards:
    get:
      operationId: listLeaderboards
      tags:
        - Leaderboards
      summary: List leaderboards
      security:
        - apiKey:
            - leaderboards:read
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - name: season
                    order: desc
                    mode: set
                    period: all
                    timeZone: UTC
                    keepPeriods: 12
                next: null
              schema:
                $ref: "#/components/schemas/LeaderboardList"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/leaderboards/{name}:
    get:
      operationId: getLeaderboard
      tags:
        - Leaderboards
      summary: Read a leaderboard's definition
      security:
        - apiKey:
            - leaderboards:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: season
                order: desc
                mode: set
                period: all
                timeZone: UTC
                keepPeriods: 12
              schema:
                $ref: "#/components/schemas/Leaderboard"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    put:
      operationId: putLeaderboard
      tags:
        - Leaderboards
      summary: Define a leaderboard
      description: Order, period, time zone and first weekday cannot change while the board has scores.
      security:
        - apiKey:
            - leaderboards:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
      requestBody:
        required: false
        content:
          application/json:
            example:
              mode: best
              period: week
              timeZone: Europe/Istanbul
            schema:
              $ref: "#/components/schemas/LeaderboardDefinition"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: season
                order: desc
                mode: set
                period: all
                timeZone: UTC
                keepPeriods: 12
              schema:
                $ref: "#/components/schemas/Leaderboard"
        "201":
          description: Created
          content:
            application/json:
              example:
                name: season
                order: desc
                mode: set
                period: all
                timeZone: UTC
                keepPeriods: 12
              schema:
                $ref: "#/components/schemas/Leaderboard"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "409":
          $ref: "#/components/responses/BOARD_IN_USE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
    delete:
      operationId: deleteLeaderboard
      tags:
        - Leaderboards
      summary: Delete a leaderboard, with all its periods
      security:
        - apiKey:
            - leaderboards:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/leaderboards/{name}/scores:
    post:
      operationId: submitScore
      tags:
        - Leaderboards
      summary: Submit a score
      security:
        - apiKey:
            - leaderboards:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              member: alice
              score: 9500
              data:
                country: TR
            schema:
              $ref: "#/components/schemas/SingleScore"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                member: alice
                score: 9500
                rank: 1
                position: 1
                data:
                  country: TR
              schema:
                $ref: "#/components/schemas/LeaderboardEntry"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/PERIOD_CLOSED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH-SCORE_NOT_EXACT"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/leaderboards/{name}/scores/batch:
    post:
      operationId: submitScores
      tags:
        - Leaderboards
      summary: Submit many scores
      description: All are applied, in order, or none. Each entry is as it stood right after its score.
      security:
        - apiKey:
            - leaderboards:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              items:
                - member: alice
                  score: 9500
                  data:
                    country: TR
            schema:
              $ref: "#/components/schemas/ScoreBatch"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - member: alice
                    score: 9500
                    rank: 1
                    position: 1
                    data:
                      country: TR
              schema:
                $ref: "#/components/schemas/LeaderboardEntries"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/PERIOD_CLOSED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH-SCORE_NOT_EXACT"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/leaderboards/{name}/entries:
    get:
      operationId: listLeaderboardEntries
      tags:
        - Leaderboards
      summary: List entries, best first
      security:
        - apiKey:
            - leaderboards:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: query
          name: offset
          schema:
            description: Skips this many positions, in place of a cursor
            type: integer
            minimum: 0
            maximum: 4294967296
          description: Skips this many positions, in place of a cursor
        - in: query
          name: member
          schema:
            description: Repeat it to list those members alone, with their ranks on the whole board
            maxItems: 1000
            type: array
            items:
              type: string
              minLength: 1
              maxLength: 256
          description: Repeat it to list those members alone, with their ranks on the whole board
        - in: query
          name: minScore
          schema:
            description: Leaves out lower scores
            type: number
          description: Leaves out lower scores
        - in: query
          name: maxScore
          schema:
            description: Leaves out higher scores
            type: number
          description: Leaves out higher scores
        - in: query
          name: maxRank
          schema:
            description: Ends with this rank, and with everyone who shares it
            type: integer
            minimum: 1
            maximum: 4294967296
          description: Ends with this rank, and with everyone who shares it
        - in: query
          name: at
          schema:
            description: "Picks the period that holds this instant, or this date in the board's time zone, such as
              2026-03-29. Default: now"
            type: string
            maxLength: 64
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - member: alice
                    score: 9500
                    rank: 1
                    position: 1
                    data:
                      country: TR
                next: null
                total: 1
              schema:
                $ref: "#/components/schemas/LeaderboardEntryPage"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/leaderboards/{name}/entries/{member}:
    get:
      operationId: getLeaderboardEntry
      tags:
        - Leaderboards
      summary: Read a member's entry
      security:
        - apiKey:
            - leaderboards:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: path
          name: member
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: alice
          required: true
          example: alice
        - in: query
          name: at
          schema:
            description: "Picks the period that holds this instant, or this date in the board's time zone, such as
              2026-03-29. Default: now"
            type: string
            maxLength: 64
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                member: alice
                score: 9500
                rank: 1
                position: 1
                data:
                  country: TR
                percentile: 100
              schema:
                $ref: "#/components/schemas/LeaderboardEntryDetail"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
    delete:
      operationId: deleteLeaderboardEntry
      tags:
        - Leaderboards
      summary: Take a member out of one period
      security:
        - apiKey:
            - leaderboards:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: path
          name: member
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: alice
          required: true
          example: alice
        - in: query
          name: at
          schema:
            description: "Picks the period that holds this instant, or this date in the board's time zone, such as
              2026-03-29. Default: now"
            type: string
            maxLength: 64
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/leaderboards/{name}/entries/{member}/around:
    get:
      operationId: listLeaderboardNeighbours
      tags:
        - Leaderboards
      summary: List a member among its neighbours
      security:
        - apiKey:
            - leaderboards:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: season
          required: true
          example: season
        - in: path
          name: member
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: alice
          required: true
          example: alice
        - in: query
          name: radius
          schema:
            description: Entries on each side, 5 by default
            type: integer
            minimum: 0
            maximum: 1000
          description: Entries on each side, 5 by default
        - in: query
          name: at
          schema:
            description: "Picks the period that holds this instant, or this date in the board's time zone, such as
              2026-03-29. Default: now"
            type: string
            maxLength: 64
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - member: alice
                    score: 9500
                    rank: 1
                    position: 1
                    data:
                      country: TR
              schema:
                $ref: "#/components/schemas/LeaderboardEntries"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/sessions:
    post:
      operationId: createSession
      tags:
        - Sessions
      summary: Sign a user in
      description: For a backend that has checked the user. Pass the `Set-Cookie` header on to the browser.
      security:
        - apiKey:
            - sessions:write
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            example:
              userId: user123
              data:
                role: dealer
            schema:
              $ref: "#/components/schemas/NewSession"
      responses:
        "201":
          description: Created
          headers:
            Set-Cookie:
              description: "`corral.sid`: HttpOnly, SameSite=Lax, and Secure over TLS"
              schema:
                description: "`corral.sid`: HttpOnly, SameSite=Lax, and Secure over TLS"
                type: string
          content:
            application/json:
              example:
                id: kq3Zr0bVw8T1xYh5mN2cJg
                userId: user123
                data:
                  role: dealer
                userData:
                  theme: dark
                channels:
                  - team:7
                createdAt: 2026-03-02T09:00:00.000Z
                expiresAt: 2026-03-02T09:30:00.000Z
                cookie: corral.sid=s%3AVn4c0mT7yQx2LrB9eKd1.hW6sPz3uJf8aGo5iRt0YbE
              schema:
                $ref: "#/components/schemas/StartedSession"
        "400":
          $ref: "#/components/responses/INVALID_INPUT-INSECURE_CONNECTION"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    get:
      operationId: listSessions
      tags:
        - Sessions
      summary: List a user's sessions, the latest sign-in first
      security:
        - apiKey:
            - sessions:read
      parameters:
        - in: query
          name: userId
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: kq3Zr0bVw8T1xYh5mN2cJg
                    userId: user123
                    data:
                      role: dealer
                    userData:
                      theme: dark
                    channels:
                      - team:7
                    createdAt: 2026-03-02T09:00:00.000Z
                    expiresAt: 2026-03-02T09:30:00.000Z
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Session"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - id: kq3Zr0bVw8T1xYh5mN2cJg
                      userId: user123
                      data:
                        role: dealer
                      userData:
                        theme: dark
                      channels:
                        - team:7
                      createdAt: 2026-03-02T09:00:00.000Z
                      expiresAt: 2026-03-02T09:30:00.000Z
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteUserSessions
      tags:
        - Sessions
      summary: Log a user out everywhere
      security:
        - apiKey:
            - sessions:write
      parameters:
        - in: query
          name: userId
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
        - in: query
          name: except
          schema:
            description: The id of a session that stays, as for the device in use
            type: string
            minLength: 1
            maxLength: 256
          description: The id of a session that stays, as for the device in use
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/sessions/{id}:
    get:
      operationId: getSession
      tags:
        - Sessions
      summary: Read a session, without renewing it
      security:
        - apiKey:
            - sessions:read
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: kq3Zr0bVw8T1xYh5mN2cJg
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: kq3Zr0bVw8T1xYh5mN2cJg
                userId: user123
                data:
                  role: dealer
                userData:
                  theme: dark
                channels:
                  - team:7
                createdAt: 2026-03-02T09:00:00.000Z
                expiresAt: 2026-03-02T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/Session"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    patch:
      operationId: updateSession
      tags:
        - Sessions
      summary: Change a session
      description: Sets top-level fields, and null removes one. Other fields stay. Restarts the idle time.
      security:
        - apiKey:
            - sessions:write
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: kq3Zr0bVw8T1xYh5mN2cJg
      requestBody:
        required: false
        content:
          application/json:
            example:
              data:
                role: manager
                trial: null
            schema:
              $ref: "#/components/schemas/SessionChanges"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: kq3Zr0bVw8T1xYh5mN2cJg
                userId: user123
                data:
                  role: dealer
                userData:
                  theme: dark
                channels:
                  - team:7
                createdAt: 2026-03-02T09:00:00.000Z
                expiresAt: 2026-03-02T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/Session"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteSession
      tags:
        - Sessions
      summary: End a session
      security:
        - apiKey:
            - sessions:write
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: kq3Zr0bVw8T1xYh5mN2cJg
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/session:
    get:
      operationId: getOwnSession
      tags:
        - Sessions
      summary: Read the cookie's session
      security:
        - session: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: kq3Zr0bVw8T1xYh5mN2cJg
                userId: user123
                data:
                  role: dealer
                userData:
                  theme: dark
                channels:
                  - team:7
                createdAt: 2026-03-02T09:00:00.000Z
                expiresAt: 2026-03-02T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/Session"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    patch:
      operationId: updateOwnSession
      tags:
        - Sessions
      summary: Change the cookie's userData
      description: Sets top-level fields, and null removes one. Other fields stay. Restarts the idle time.
      security:
        - session: []
      parameters: []
      requestBody:
        required: false
        content:
          application/json:
            example:
              userData:
                theme: dark
                coupon: null
            schema:
              $ref: "#/components/schemas/OwnSessionChanges"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: kq3Zr0bVw8T1xYh5mN2cJg
                userId: user123
                data:
                  role: dealer
                userData:
                  theme: dark
                channels:
                  - team:7
                createdAt: 2026-03-02T09:00:00.000Z
                expiresAt: 2026-03-02T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/Session"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteOwnSession
      tags:
        - Sessions
      summary: Log out
      security:
        - session: []
      parameters: []
      responses:
        "204":
          description: No Content
          headers:
            Set-Cookie:
              description: Clears `corral.sid`
              schema:
                description: Clears `corral.sid`
                type: string
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/limiters:
    get:
      operationId: listLimiters
      tags:
        - Limiters
      summary: List the limiters
      security:
        - apiKey:
            - limiters:read
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: query
          name: include
          schema:
            description: Also the limiters that programs define in code, such as the service's own `corral:service`
            type: string
            const: code
          description: Also the limiters that programs define in code, such as the service's own `corral:service`
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - name: api
                    algorithm: fixed-window
                    limits:
                      - limit: 5
                        windowMs: 60000
                    aligned: false
                    onOutage: allow
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Limiter"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - name: api
                      algorithm: fixed-window
                      limits:
                        - limit: 5
                          windowMs: 60000
                      aligned: false
                      onOutage: allow
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/limiters/{name}:
    get:
      operationId: getLimiter
      tags:
        - Limiters
      summary: Read a limiter's definition
      security:
        - apiKey:
            - limiters:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: query
          name: include
          schema:
            description: Also the limiters that programs define in code, such as the service's own `corral:service`
            type: string
            const: code
          description: Also the limiters that programs define in code, such as the service's own `corral:service`
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: api
                algorithm: fixed-window
                limits:
                  - limit: 5
                    windowMs: 60000
                aligned: false
                onOutage: allow
              schema:
                $ref: "#/components/schemas/Limiter"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    put:
      operationId: putLimiter
      tags:
        - Limiters
      summary: Define or change a limiter
      description: It holds from the next request on every instance. A changed limit keeps what was spent in its window.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              algorithm: fixed-window
              limits:
                - limit: 5
                  windowMs: 60000
            schema:
              $ref: "#/components/schemas/LimiterDefinition"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: api
                algorithm: fixed-window
                limits:
                  - limit: 5
                    windowMs: 60000
                aligned: false
                onOutage: allow
              schema:
                $ref: "#/components/schemas/Limiter"
        "201":
          description: Created
          content:
            application/json:
              example:
                name: api
                algorithm: fixed-window
                limits:
                  - limit: 5
                    windowMs: 60000
                aligned: false
                onOutage: allow
              schema:
                $ref: "#/components/schemas/Limiter"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteLimiter
      tags:
        - Limiters
      summary: Delete a limiter, with its counts and its subjects' own limits
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/limiters/{name}/consume:
    post:
      operationId: consumeLimit
      tags:
        - Limiters
      summary: Charge a request to a subject
      description: A refusal costs nothing. It is a 429 problem with `allowed`, `remaining`, `resetMs` and `retryAfterMs`.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              subject: user123
              cost: 1
            schema:
              $ref: "#/components/schemas/LimiterCharge"
      responses:
        "200":
          description: OK
          headers:
            RateLimit-Policy:
              description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
              schema:
                description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
                type: string
            RateLimit:
              description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
              schema:
                description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
                type: string
          content:
            application/json:
              example:
                allowed: true
                remaining: 4
                resetMs: 60000
                chargedAt: 2026-03-01T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/LimiterDecision"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/COST_TOO_HIGH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/wait:
    post:
      operationId: waitForLimit
      tags:
        - Limiters
      summary: Wait until a request is admitted, and charge it
      description: A subject's calls to one instance are admitted in order. A wait that runs out costs nothing.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              subject: user123
              timeoutMs: 5000
            schema:
              $ref: "#/components/schemas/LimiterWait"
      responses:
        "200":
          description: OK
          headers:
            RateLimit-Policy:
              description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
              schema:
                description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
                type: string
            RateLimit:
              description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
              schema:
                description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
                type: string
          content:
            application/json:
              example:
                allowed: true
                remaining: 4
                resetMs: 60000
                chargedAt: 2026-03-01T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/LimiterDecision"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/COST_TOO_HIGH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-W\
            AIT_TIMEOUT-CLOSED"
  /v1/limiters/{name}/refund:
    post:
      operationId: refundLimit
      tags:
        - Limiters
      summary: Give a charge back
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              subject: user123
              cost: 1
              chargedAt: 2026-03-01T09:30:00.000Z
            schema:
              $ref: "#/components/schemas/LimiterRefund"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/attempts:
    post:
      operationId: beginLimitAttempt
      tags:
        - Limiters
      summary: Begin an attempt, such as a login
      description: Check the password only after a 200, and then send the outcome. An attempt counts as failed until then.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              subject: user123
            schema:
              $ref: "#/components/schemas/NewLimiterAttempt"
      responses:
        "200":
          description: OK
          headers:
            RateLimit-Policy:
              description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
              schema:
                description: 'The tightest limit and its window in seconds: `"api";q=5;w=60`'
                type: string
            RateLimit:
              description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
              schema:
                description: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`'
                type: string
          content:
            application/json:
              example:
                id: 0b1f6c1e-52a4-4f0e-9d57-3c1e7a0d9b42
                allowed: true
                remaining: 4
                resetMs: 60000
                chargedAt: 2026-03-01T09:30:00.000Z
              schema:
                $ref: "#/components/schemas/LimiterAttempt"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/attempts/finish:
    post:
      operationId: finishLimitAttempt
      tags:
        - Limiters
      summary: Tell an attempt's outcome
      description: A success comes off the count. The failure that uses up the limit starts a block. Only the first
        outcome counts, and only within a minute.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
      requestBody:
        required: true
        content:
          application/json:
            example:
              subject: user123
              id: 0b1f6c1e-52a4-4f0e-9d57-3c1e7a0d9b42
              succeeded: true
            schema:
              $ref: "#/components/schemas/LimiterAttemptOutcome"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/subjects/{subject}:
    get:
      operationId: getLimiterSubject
      tags:
        - Limiters
      summary: Look at a subject without charging
      description: Also for a limiter that is defined in code.
      security:
        - apiKey:
            - limiters:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
        - in: query
          name: variant
          schema:
            description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
            type: string
            minLength: 1
            maxLength: 256
          description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                allowed: true
                remaining: 4
                resetMs: 41000
                retryAfterMs: 0
                limit: 5
                windowMs: 60000
                limits:
                  - limit: 5
                    windowMs: 60000
                hasOwnLimits: false
              schema:
                $ref: "#/components/schemas/LimiterSubject"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
    delete:
      operationId: resetLimiterSubject
      tags:
        - Limiters
      summary: Forget what a subject has spent, and lift its block
      description: Under all the rules of this name, stored and in code.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/subjects/{subject}/block:
    put:
      operationId: blockLimiterSubject
      tags:
        - Limiters
      summary: Shut a subject out
      description: In place of any block that it has. The limiter needs `blockMs`, which may be 0.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
        - in: query
          name: variant
          schema:
            description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
            type: string
            minLength: 1
            maxLength: 256
          description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
      requestBody:
        required: true
        content:
          application/json:
            example:
              blockMs: 900000
            schema:
              $ref: "#/components/schemas/LimiterBlock"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
    delete:
      operationId: unblockLimiterSubject
      tags:
        - Limiters
      summary: Lift a subject's block, and keep what it has spent
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
        - in: query
          name: variant
          schema:
            description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
            type: string
            minLength: 1
            maxLength: 256
          description: One of the limiter's `inCode`. By default its stored rules, or else the first of those
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/limiters/{name}/subjects/{subject}/limits:
    put:
      operationId: putSubjectLimits
      tags:
        - Limiters
      summary: Give a subject limits of its own
      description: They replace the limiter's limits for this subject, from its next request on every instance.
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
      requestBody:
        required: true
        content:
          application/json:
            example:
              limits:
                - limit: 100
                  windowMs: 60000
            schema:
              $ref: "#/components/schemas/SubjectLimits"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                limits:
                  - limit: 100
                    windowMs: 60000
              schema:
                $ref: "#/components/schemas/SubjectLimits"
        "201":
          description: Created
          content:
            application/json:
              example:
                limits:
                  - limit: 100
                    windowMs: 60000
              schema:
                $ref: "#/components/schemas/SubjectLimits"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteSubjectLimits
      tags:
        - Limiters
      summary: Take a subject's own limits away
      security:
        - apiKey:
            - limiters:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: login
        - in: path
          name: subject
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: user123
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues:
    get:
      operationId: listQueues
      tags:
        - Queues
      summary: List the queues that have been used
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - name: reports
                    exists: true
                    counts:
                      waiting: 2
                      delayed: 0
                      active: 1
                      completed: 40
                      dead: 0
                    cancelled: 0
                    totals:
                      completed: 40
                      failed: 3
                    oldestWaitingMs: 120
                    heldUntil: null
                    paused: false
                    maxLength: null
                    keepCompleted: 1000
                    keepDead: 10000
                    keepCompletedMs: null
                    keepDeadMs: null
                    keepEvents: 0
                    concurrency: null
                    rateLimit: null
                    groupConcurrency: 1
                    groupRateLimit: null
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Queue"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - name: reports
                      exists: true
                      counts:
                        waiting: 2
                        delayed: 0
                        active: 1
                        completed: 40
                        dead: 0
                      cancelled: 0
                      totals:
                        completed: 40
                        failed: 3
                      oldestWaitingMs: 120
                      heldUntil: null
                      paused: false
                      maxLength: null
                      keepCompleted: 1000
                      keepDead: 10000
                      keepCompletedMs: null
                      keepDeadMs: null
                      keepEvents: 0
                      concurrency: null
                      rateLimit: null
                      groupConcurrency: 1
                      groupRateLimit: null
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}:
    get:
      operationId: getQueue
      tags:
        - Queues
      summary: Read a queue's counts and settings
      description: Any name is a queue, empty until used.
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: reports
                exists: true
                counts:
                  waiting: 2
                  delayed: 0
                  active: 1
                  completed: 40
                  dead: 0
                cancelled: 0
                totals:
                  completed: 40
                  failed: 3
                oldestWaitingMs: 120
                heldUntil: null
                paused: false
                maxLength: null
                keepCompleted: 1000
                keepDead: 10000
                keepCompletedMs: null
                keepDeadMs: null
                keepEvents: 0
                concurrency: null
                rateLimit: null
                groupConcurrency: 1
                groupRateLimit: null
              schema:
                $ref: "#/components/schemas/Queue"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    patch:
      operationId: updateQueue
      tags:
        - Queues
      summary: Pause or resume a queue, or change its limits
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      requestBody:
        required: false
        content:
          application/json:
            example:
              paused: false
              maxLength: 100000
            schema:
              $ref: "#/components/schemas/QueueSettings"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: reports
                exists: true
                counts:
                  waiting: 2
                  delayed: 0
                  active: 1
                  completed: 40
                  dead: 0
                cancelled: 0
                totals:
                  completed: 40
                  failed: 3
                oldestWaitingMs: 120
                heldUntil: null
                paused: false
                maxLength: null
                keepCompleted: 1000
                keepDead: 10000
                keepCompletedMs: null
                keepDeadMs: null
                keepEvents: 0
                concurrency: null
                rateLimit: null
                groupConcurrency: 1
                groupRateLimit: null
              schema:
                $ref: "#/components/schemas/Queue"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteQueue
      tags:
        - Queues
      summary: Delete a queue's jobs, schedules and settings
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/queues/{name}/jobs:
    post:
      operationId: addJob
      tags:
        - Queues
      summary: Add a job
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              data:
                dataset: users
            schema:
              $ref: "#/components/schemas/NewJob"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-QUEUE_\
            FULL-CLOSED"
    get:
      operationId: listJobs
      tags:
        - Queues
      summary: List the jobs in one state
      description: "Waiting jobs come in the order of delivery, with each group's after those without one, and the
        others by their time, earliest first. A filtered page may be short or empty: go on while `next` is not
        null."
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: query
          name: state
          schema:
            description: "`waiting` by default"
            $ref: "#/components/schemas/JobState"
          description: "`waiting` by default"
        - in: query
          name: name
          schema:
            description: Only jobs with this name
            type: string
            minLength: 1
            maxLength: 256
          description: Only jobs with this name
        - in: query
          name: group
          schema:
            description: Only jobs of this group
            type: string
            minLength: 1
            maxLength: 256
          description: Only jobs of this group
        - in: query
          name: order
          schema:
            description: "`desc` lists from the other end"
            type: string
            enum:
              - asc
              - desc
          description: "`desc` lists from the other end"
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: "1767258000000001"
                    state: waiting
                    data:
                      dataset: users
                    attempts: 0
                    progress: null
                    result: null
                    error: null
                    cancelled: false
                    key: null
                    name: null
                    group: null
                    priority: 0
                    maxAttempts: 3
                    backoff: exponential
                    backoffMs: 1000
                    maxBackoffMs: null
                    timeoutMs: null
                    createdAt: 2026-01-01T09:00:00.000Z
                    runAt: null
                    startedAt: null
                    leaseExpiresAt: null
                    finishedAt: null
                    scheduleId: null
                    scheduledAt: null
                    parent: null
                    pendingChildren: 0
                    traceparent: null
                    logs: []
                    failures: []
                    steps: []
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - id: "1767258000000001"
                      state: waiting
                      data:
                        dataset: users
                      attempts: 0
                      progress: null
                      result: null
                      error: null
                      cancelled: false
                      key: null
                      name: null
                      group: null
                      priority: 0
                      maxAttempts: 3
                      backoff: exponential
                      backoffMs: 1000
                      maxBackoffMs: null
                      timeoutMs: null
                      createdAt: 2026-01-01T09:00:00.000Z
                      runAt: null
                      startedAt: null
                      leaseExpiresAt: null
                      finishedAt: null
                      scheduleId: null
                      scheduledAt: null
                      parent: null
                      pendingChildren: 0
                      traceparent: null
                      logs: []
                      failures: []
                      steps: []
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/batch:
    post:
      operationId: addJobs
      tags:
        - Queues
      summary: Add jobs in order, all or none
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              items:
                - data:
                    dataset: users
            schema:
              type: object
              properties:
                items:
                  maxItems: 1000
                  type: array
                  items:
                    $ref: "#/components/schemas/NewBatchJob"
              required:
                - items
              additionalProperties: false
              example:
                items:
                  - data:
                      dataset: users
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                items:
                  - id: "1767258000000001"
                    state: waiting
                    data:
                      dataset: users
                    attempts: 0
                    progress: null
                    result: null
                    error: null
                    cancelled: false
                    key: null
                    name: null
                    group: null
                    priority: 0
                    maxAttempts: 3
                    backoff: exponential
                    backoffMs: 1000
                    maxBackoffMs: null
                    timeoutMs: null
                    createdAt: 2026-01-01T09:00:00.000Z
                    runAt: null
                    startedAt: null
                    leaseExpiresAt: null
                    finishedAt: null
                    scheduleId: null
                    scheduledAt: null
                    parent: null
                    pendingChildren: 0
                    traceparent: null
                    logs: []
                    failures: []
                    steps: []
              schema:
                type: object
                properties:
                  items:
                    maxItems: 1000
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                required:
                  - items
                additionalProperties: false
                example:
                  items:
                    - id: "1767258000000001"
                      state: waiting
                      data:
                        dataset: users
                      attempts: 0
                      progress: null
                      result: null
                      error: null
                      cancelled: false
                      key: null
                      name: null
                      group: null
                      priority: 0
                      maxAttempts: 3
                      backoff: exponential
                      backoffMs: 1000
                      maxBackoffMs: null
                      timeoutMs: null
                      createdAt: 2026-01-01T09:00:00.000Z
                      runAt: null
                      startedAt: null
                      leaseExpiresAt: null
                      finishedAt: null
                      scheduleId: null
                      scheduledAt: null
                      parent: null
                      pendingChildren: 0
                      traceparent: null
                      logs: []
                      failures: []
                      steps: []
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-QUEUE_\
            FULL-CLOSED"
  /v1/queues/{name}/jobs/{id}:
    get:
      operationId: getJob
      tags:
        - Queues
      summary: Read a job, waiting for its result if asked to
      security:
        - apiKey:
            - queues:read
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
        - in: query
          name: waitMs
          schema:
            description: How long to wait for the job to finish. After that it is given as it stands
            type: integer
            minimum: 0
            maximum: 60000
          description: How long to wait for the job to finish. After that it is given as it stands
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
    patch:
      operationId: updateJob
      tags:
        - Queues
      summary: Change a job that is not running
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: false
        content:
          application/json:
            example:
              priority: 10
            schema:
              $ref: "#/components/schemas/JobChanges"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/WRONG_JOB_STATE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteJob
      tags:
        - Queues
      summary: Remove a job, in any state
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/keys/{key}:
    get:
      operationId: findJob
      tags:
        - Queues
      summary: Read the newest kept job that has a key
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: key
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: invoice-17
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      tags:
        - Queues
      summary: Cancel a job, and all that is left below it in a flow
      description: "It ends as `dead` with `cancelled: true`. A running job stays `active` until its worker has heard."
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/WRONG_JOB_STATE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/retry:
    post:
      operationId: retryJob
      tags:
        - Queues
      summary: Start a dead job afresh
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/WRONG_JOB_STATE"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/retry-jobs:
    post:
      operationId: retryJobs
      tags:
        - Queues
      summary: Retry the dead jobs that match, but none that was cancelled
      description: It works in short steps, so other callers go on. Jobs that come after it has begun are left alone.
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      requestBody:
        required: false
        content:
          application/json:
            example:
              name: email
            schema:
              $ref: "#/components/schemas/JobFilter"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                count: 12
              schema:
                $ref: "#/components/schemas/JobCount"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/remove-jobs:
    post:
      operationId: removeJobs
      tags:
        - Queues
      summary: Remove the jobs in one state that match
      description: It works in short steps, so other callers go on. Jobs that come after it has begun are left alone.
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      requestBody:
        required: true
        content:
          application/json:
            example:
              state: dead
              olderThanMs: 86400000
            schema:
              $ref: "#/components/schemas/JobRemoval"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                count: 12
              schema:
                $ref: "#/components/schemas/JobCount"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/reserve:
    post:
      operationId: reserveJobs
      tags:
        - Queues
      summary: Lease the next jobs, waiting for one if asked to
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      requestBody:
        required: false
        content:
          application/json:
            example:
              count: 1
              leaseMs: 30000
              waitMs: 1000
            schema:
              $ref: "#/components/schemas/JobReservation"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: "1767258000000001"
                    state: active
                    data:
                      dataset: users
                    attempts: 1
                    progress: null
                    result: null
                    error: null
                    cancelled: false
                    key: null
                    name: null
                    group: null
                    priority: 0
                    maxAttempts: 3
                    backoff: exponential
                    backoffMs: 1000
                    maxBackoffMs: null
                    timeoutMs: null
                    createdAt: 2026-01-01T09:00:00.000Z
                    runAt: null
                    startedAt: null
                    leaseExpiresAt: 2026-01-01T09:00:30.000Z
                    finishedAt: null
                    scheduleId: null
                    scheduledAt: null
                    parent: null
                    pendingChildren: 0
                    traceparent: null
                    logs: []
                    failures: []
                    steps: []
                    token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              schema:
                type: object
                properties:
                  items:
                    maxItems: 1000
                    type: array
                    items:
                      $ref: "#/components/schemas/ReservedJob"
                required:
                  - items
                additionalProperties: false
                example:
                  items:
                    - id: "1767258000000001"
                      state: active
                      data:
                        dataset: users
                      attempts: 1
                      progress: null
                      result: null
                      error: null
                      cancelled: false
                      key: null
                      name: null
                      group: null
                      priority: 0
                      maxAttempts: 3
                      backoff: exponential
                      backoffMs: 1000
                      maxBackoffMs: null
                      timeoutMs: null
                      createdAt: 2026-01-01T09:00:00.000Z
                      runAt: null
                      startedAt: null
                      leaseExpiresAt: 2026-01-01T09:00:30.000Z
                      finishedAt: null
                      scheduleId: null
                      scheduledAt: null
                      parent: null
                      pendingChildren: 0
                      traceparent: null
                      logs: []
                      failures: []
                      steps: []
                      token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/queues/{name}/jobs/{id}/complete:
    post:
      operationId: completeJob
      tags:
        - Queues
      summary: Finish a reserved job
      description: Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              result:
                rows: 120
            schema:
              $ref: "#/components/schemas/JobCompletion"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/fail:
    post:
      operationId: failJob
      tags:
        - Queues
      summary: Fail a reserved job's attempt
      description: Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              error: The printer is offline
              retry: true
            schema:
              $ref: "#/components/schemas/JobFailure"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/extend:
    post:
      operationId: extendJob
      tags:
        - Queues
      summary: Renew a reserved job's lease, and report its progress
      description: Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              leaseMs: 30000
              progress: 40
            schema:
              $ref: "#/components/schemas/JobExtension"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/release:
    post:
      operationId: releaseJob
      tags:
        - Queues
      summary: Give a reserved job back, at no cost of an attempt
      description: Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
            schema:
              $ref: "#/components/schemas/JobRelease"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/retry-later:
    post:
      operationId: retryJobLater
      tags:
        - Queues
      summary: Have a reserved job run again later, at no cost of an attempt
      description: Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              delayMs: 60000
              hold: group
            schema:
              $ref: "#/components/schemas/JobRetryLater"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/logs:
    post:
      operationId: logJob
      tags:
        - Queues
      summary: Add lines to a reserved job's log
      description: The newest 100 lines are kept. Past 1,000 characters the middle of a line is cut.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              lines:
                - Fetched 120 rows
            schema:
              $ref: "#/components/schemas/JobLogLines"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/steps:
    post:
      operationId: saveJobStep
      tags:
        - Queues
      summary: Store the result of a reserved job's step
      description: Each later reserve brings it in `steps`. If the job has a step of this name, the first stays.
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              name: charge
              result:
                chargeId: ch_1
            schema:
              $ref: "#/components/schemas/JobStepResult"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/sleep:
    post:
      operationId: sleepJob
      tags:
        - Queues
      summary: Put a reserved job to sleep, at no cost of an attempt
      description: "Stop working on the job, unless the reply says `active`: then it has already slept under this name."
      security:
        - apiKey:
            - queues:write
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      requestBody:
        required: true
        content:
          application/json:
            example:
              token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
              name: cool-off
              ms: 60000
            schema:
              $ref: "#/components/schemas/JobSleep"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                state: waiting
                data:
                  dataset: users
                attempts: 0
                progress: null
                result: null
                error: null
                cancelled: false
                key: null
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                createdAt: 2026-01-01T09:00:00.000Z
                runAt: null
                startedAt: null
                leaseExpiresAt: null
                finishedAt: null
                scheduleId: null
                scheduledAt: null
                parent: null
                pendingChildren: 0
                traceparent: null
                logs: []
                failures: []
                steps: []
              schema:
                $ref: "#/components/schemas/Job"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/LEASE_LOST-JOB_CANCELLED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/groups:
    get:
      operationId: listJobGroups
      tags:
        - Queues
      summary: List the groups that have unfinished jobs or settings
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - name: tenant-7
                    counts:
                      waiting: 12
                      delayed: 0
                      active: 2
                    concurrency: 2
                    rateLimit: null
                    paused: false
                    heldUntil: null
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/JobGroup"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - name: tenant-7
                      counts:
                        waiting: 12
                        delayed: 0
                        active: 2
                      concurrency: 2
                      rateLimit: null
                      paused: false
                      heldUntil: null
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/groups/{group}:
    get:
      operationId: getJobGroup
      tags:
        - Queues
      summary: Read a group's counts and own limits
      description: Any name is a group, empty until used.
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: group
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: customer-42
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: tenant-7
                counts:
                  waiting: 12
                  delayed: 0
                  active: 2
                concurrency: 2
                rateLimit: null
                paused: false
                heldUntil: null
              schema:
                $ref: "#/components/schemas/JobGroup"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    patch:
      operationId: updateJobGroup
      tags:
        - Queues
      summary: Pause or resume a group, or change its own limits
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: group
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: customer-42
      requestBody:
        required: false
        content:
          application/json:
            example:
              concurrency: 2
            schema:
              $ref: "#/components/schemas/JobGroupSettings"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: tenant-7
                counts:
                  waiting: 12
                  delayed: 0
                  active: 2
                concurrency: 2
                rateLimit: null
                paused: false
                heldUntil: null
              schema:
                $ref: "#/components/schemas/JobGroup"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/schedules:
    get:
      operationId: listSchedules
      tags:
        - Queues
      summary: List a queue's schedules
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: weekly
                    cron: 0 9 * * MON
                    timeZone: Europe/Istanbul
                    data:
                      dataset: users
                    everyMs: null
                    overlap: true
                    name: null
                    group: null
                    priority: 0
                    maxAttempts: 3
                    backoff: exponential
                    backoffMs: 1000
                    maxBackoffMs: null
                    timeoutMs: null
                    nextRunAt: 2026-01-05T06:00:00.000Z
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Schedule"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - id: weekly
                      cron: 0 9 * * MON
                      timeZone: Europe/Istanbul
                      data:
                        dataset: users
                      everyMs: null
                      overlap: true
                      name: null
                      group: null
                      priority: 0
                      maxAttempts: 3
                      backoff: exponential
                      backoffMs: 1000
                      maxBackoffMs: null
                      timeoutMs: null
                      nextRunAt: 2026-01-05T06:00:00.000Z
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/schedules/{id}:
    get:
      operationId: getSchedule
      tags:
        - Queues
      summary: Read a schedule
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: weekly
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: weekly
                cron: 0 9 * * MON
                timeZone: Europe/Istanbul
                data:
                  dataset: users
                everyMs: null
                overlap: true
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                nextRunAt: 2026-01-05T06:00:00.000Z
              schema:
                $ref: "#/components/schemas/Schedule"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    put:
      operationId: putSchedule
      tags:
        - Queues
      summary: Create or replace a schedule
      description: Each run adds one job, however many instances there are. The runs that were missed while none was
        up add one job between them.
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: weekly
      requestBody:
        required: false
        content:
          application/json:
            example:
              cron: 0 9 * * MON
              timeZone: Europe/Istanbul
              data:
                dataset: users
            schema:
              $ref: "#/components/schemas/ScheduleDefinition"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: weekly
                cron: 0 9 * * MON
                timeZone: Europe/Istanbul
                data:
                  dataset: users
                everyMs: null
                overlap: true
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                nextRunAt: 2026-01-05T06:00:00.000Z
              schema:
                $ref: "#/components/schemas/Schedule"
        "201":
          description: Created
          content:
            application/json:
              example:
                id: weekly
                cron: 0 9 * * MON
                timeZone: Europe/Istanbul
                data:
                  dataset: users
                everyMs: null
                overlap: true
                name: null
                group: null
                priority: 0
                maxAttempts: 3
                backoff: exponential
                backoffMs: 1000
                maxBackoffMs: null
                timeoutMs: null
                nextRunAt: 2026-01-05T06:00:00.000Z
              schema:
                $ref: "#/components/schemas/Schedule"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/OUT_OF_RANGE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteSchedule
      tags:
        - Queues
      summary: Remove a schedule
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: weekly
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/events:
    get:
      operationId: streamQueueEvents
      tags:
        - Queues
      summary: Follow what happens to a queue's jobs, as server-sent events
      description: "Each has `id`, `jobId` and a `type`: added, active, progress, completed, failed, dead. They come
        once and in order, and an event named `reset` tells of a gap. A queue records none until its
        `keepEvents` is set."
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: query
          name: lastEventId
          schema:
            description: Start after this id
            type: string
            pattern: ^(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})$
          description: Start after this id
        - in: header
          name: Last-Event-ID
          schema:
            description: Start after this id. It wins over `lastEventId`
            type: string
          description: Start after this id. It wins over `lastEventId`
      responses:
        "200":
          description: OK
          content:
            text/event-stream:
              example: |+
                id: 1767258000000-1
                data: {"id":"1767258000000-1","type":"completed","jobId":"1767258000000001"}

              schema:
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-C\
            LOSED"
  /v1/flows:
    post:
      operationId: addFlow
      tags:
        - Queues
      summary: Add a tree of jobs, in which a parent runs after its children
      description: Up to 10,000 jobs and 100 levels, whole or not at all. The key must reach every queue in it.
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              queue: reports
              data:
                month: 2026-01
              children:
                - queue: exports
                  data:
                    part: 1
            schema:
              $ref: "#/components/schemas/NewFlow"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                id: "1767258000000001"
                queue: reports
                children:
                  - id: "1767258000000001"
                    queue: exports
                    children: []
              schema:
                $ref: "#/components/schemas/AddedFlow"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-QUEUE_\
            FULL-CLOSED"
  /v1/flows/{name}/{id}:
    get:
      operationId: getFlow
      tags:
        - Queues
      summary: Read the tree below a job, with states
      description: A job in a queue that the key may not read is left out, with all below it.
      security:
        - apiKey:
            - queues:read
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: "1767258000000001"
                queue: reports
                name: null
                state: delayed
                children:
                  - id: "1767258000000001"
                    queue: exports
                    children: []
                    name: null
                    state: active
              schema:
                $ref: "#/components/schemas/Flow"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/jobs/{id}/children:
    get:
      operationId: listJobChildren
      tags:
        - Queues
      summary: Read how each child of a job has ended, in the order given
      description: The results are kept with the parent, so they outlast the children.
      security:
        - apiKey:
            - queues:read
        - apiKey:
            - queues:work
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: "1767258000000001"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - queue: exports
                    id: "1767258000000001"
                    state: completed
                    result:
                      rows: 120
                    error: null
              schema:
                $ref: "#/components/schemas/FlowChildren"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/queues/{name}/import-bullmq:
    post:
      operationId: importFromBullMQ
      tags:
        - Queues
      summary: Copy the jobs and schedulers of a paused BullMQ queue on the state server
      description: It answers at the end, and goes on if the client leaves. Check `left` for what it could not move.
        A repeat brings only what is new. The key must reach every queue.
      security:
        - apiKey:
            - queues:write
      parameters:
        - in: path
          name: name
          schema:
            type: string
            minLength: 1
            maxLength: 256
          required: true
          example: reports
      requestBody:
        required: false
        content:
          application/json:
            example:
              source: mail
              dryRun: true
            schema:
              $ref: "#/components/schemas/BullMQImport"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                moved:
                  waiting: 1204
                  delayed: 37
                  dead: 5
                  schedules: 2
                movedBefore: 0
                left: []
                changes: []
                notes: []
              schema:
                $ref: "#/components/schemas/BullMQImportResult"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "409":
          $ref: "#/components/responses/QUEUE_NOT_PAUSED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/notifications/{channel}:
    post:
      operationId: publishNotification
      tags:
        - Notifications
      summary: Send a message to a channel
      security:
        - apiKey:
            - notifications:write
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
        - in: header
          name: Idempotency-Key
          schema:
            description: For 24 hours, a repeat with this key gets the first reply
            type: string
          description: For 24 hours, a repeat with this key gets the first reply
      requestBody:
        required: true
        content:
          application/json:
            example:
              data:
                type: order.shipped
                orderId: "1042"
            schema:
              $ref: "#/components/schemas/NewNotification"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                id: 1767225600000-42
              schema:
                $ref: "#/components/schemas/PublishedNotification"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/IDEMPOTENCY_MISMATCH"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    get:
      operationId: listNotifications
      tags:
        - Notifications
      summary: Read a channel's feed, newest first
      security:
        - apiKey:
            - notifications:read
        - session: []
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: query
          name: userId
          schema:
            description: "With an API key: whose read mark, on a channel that users share. A user always gets their own"
            type: string
            minLength: 1
            maxLength: 256
          description: "With an API key: whose read mark, on a channel that users share. A user always gets their own"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: 1767225600000-42
                    data:
                      type: order.shipped
                      orderId: "1042"
                    createdAt: 2026-01-01T00:00:00.000Z
                    read: false
                next: null
                unread: 1
              schema:
                $ref: "#/components/schemas/NotificationFeed"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteNotificationChannel
      tags:
        - Notifications
      summary: Delete all of a channel's messages
      description: Open streams get a `reset`, and stay open.
      security:
        - apiKey:
            - notifications:write
        - session: []
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/notifications/{channel}/stream:
    get:
      operationId: streamNotifications
      tags:
        - Notifications
      summary: Receive a channel's messages as server-sent events
      description: "The stream starts now, or after the given id, and is subscribed before its headers are sent.
        Each event has the message's `id`, and its `data` as JSON. An event named `reset` tells that messages
        may have been lost: reload what they kept current. A stream ends with the session that opened it."
      security:
        - apiKey:
            - notifications:read
        - session: []
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
        - in: query
          name: lastEventId
          schema:
            description: Start after this id
            type: string
            pattern: ^(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})$
          description: Start after this id
        - in: query
          name: inbox
          schema:
            description: Also sends an event named `read` when the caller's read mark moves, and `deleted` when a message
              is deleted
            type: boolean
          description: Also sends an event named `read` when the caller's read mark moves, and `deleted` when a message
            is deleted
        - in: header
          name: Last-Event-ID
          schema:
            description: Start after this id. It wins over `lastEventId`
            type: string
          description: Start after this id. It wins over `lastEventId`
      responses:
        "200":
          description: OK
          content:
            text/event-stream:
              example: |+
                id: 1767225600000-42
                data: {"type":"order.shipped","orderId":"1042"}

              schema:
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/streams:
    get:
      operationId: streamChannels
      tags:
        - Notifications
      summary: Receive many channels' messages in one stream
      description: "Each event's data is `{channel, data}`, and with `inbox` also has the message's `id` and
        `createdAt`. An event's id resumes all the channels; one that it does not cover starts now. An event
        named `withdrawn` tells that the user has lost a channel. An event named `reset` tells that messages
        may have been lost: reload what they kept current. A stream ends with the session that opened it."
      security:
        - apiKey:
            - notifications:read
        - session: []
      parameters:
        - in: query
          name: channel
          schema:
            description: Repeat it for up to 100 channels
            minItems: 1
            maxItems: 100
            type: array
            items:
              type: string
              minLength: 1
              maxLength: 256
          description: Repeat it for up to 100 channels. For example `user123,team:7`
        - in: query
          name: lastEventId
          schema:
            description: Start after this id
            type: string
            pattern: ^[\w-]{8}(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})(?:\.[\w-]{8}(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})){0,99}$
          description: Start after this id
        - in: query
          name: inbox
          schema:
            description: Also sends an event named `read` when the caller's read mark moves, and `deleted` when a message
              is deleted
            type: boolean
          description: Also sends an event named `read` when the caller's read mark moves, and `deleted` when a message
            is deleted
        - in: header
          name: Last-Event-ID
          schema:
            description: Start after this id. It wins over `lastEventId`
            type: string
          description: Start after this id. It wins over `lastEventId`
      responses:
        "200":
          description: OK
          content:
            text/event-stream:
              example: |+
                id: 5gbjiw2M1767225600000-42
                data: {"channel":"user123","data":{"type":"order.shipped","orderId":"1042"}}

              schema:
                type: string
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/notifications/{channel}/read:
    put:
      operationId: markNotificationsRead
      tags:
        - Notifications
      summary: Mark the feed as read, up to and including an id
      description: The mark never moves back. Each user has their own.
      security:
        - apiKey:
            - notifications:write
        - session: []
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
      requestBody:
        required: true
        content:
          application/json:
            example:
              id: 1767225600000-42
            schema:
              $ref: "#/components/schemas/ReadMark"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                unread: 0
              schema:
                $ref: "#/components/schemas/UnreadCount"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/notifications/{channel}/messages/{id}:
    delete:
      operationId: deleteNotification
      tags:
        - Notifications
      summary: Delete one message
      security:
        - apiKey:
            - notifications:write
        - session: []
      parameters:
        - in: path
          name: channel
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: A user's channel is their user id
            example: user123
          required: true
          description: A user's channel is their user id
          example: user123
        - in: path
          name: id
          schema:
            type: string
            pattern: ^(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})$
            example: 1767225600000-42
          required: true
          example: 1767225600000-42
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN-CROSS_ORIGIN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/followers/{topic}:
    get:
      operationId: listFollowers
      tags:
        - Followers
      summary: List and count a topic's followers
      description: In order of user id. With `alsoFollowing`, a page can be short or empty before the end.
      security:
        - apiKey:
            - followers:read
      parameters:
        - in: path
          name: topic
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: product:FL-001
          required: true
          example: product:FL-001
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
        - in: query
          name: alsoFollowing
          schema:
            description: Only those who follow this topic too
            type: string
            minLength: 1
            maxLength: 256
          description: Only those who follow this topic too
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - userId: user123
                next: null
                total: 1
              schema:
                $ref: "#/components/schemas/FollowerPage"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/followers/{topic}/{userId}:
    put:
      operationId: putFollower
      tags:
        - Followers
      summary: Make a user follow a topic
      description: Followers of `product:<sku>` are notified when its price drops.
      security:
        - apiKey:
            - followers:write
      parameters:
        - in: path
          name: topic
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: product:FL-001
          required: true
          example: product:FL-001
        - in: path
          name: userId
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: user123
          required: true
          example: user123
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                userId: user123
              schema:
                $ref: "#/components/schemas/Follower"
        "201":
          description: Created
          content:
            application/json:
              example:
                userId: user123
              schema:
                $ref: "#/components/schemas/Follower"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteFollower
      tags:
        - Followers
      summary: Stop a user following a topic
      security:
        - apiKey:
            - followers:write
      parameters:
        - in: path
          name: topic
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: product:FL-001
          required: true
          example: product:FL-001
        - in: path
          name: userId
          schema:
            type: string
            minLength: 1
            maxLength: 256
            example: user123
          required: true
          example: user123
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/eviction:
    get:
      operationId: getEviction
      tags:
        - Eviction
      summary: Read each role's eviction policy and memory
      description: A role that is away has null figures and a warning. 503 if both are away.
      security:
        - apiKey:
            - eviction:read
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                state:
                  policy: noeviction
                  maxMemoryBytes: 1073741824
                  usedMemoryBytes: 201326592
                  evictedKeys: 0
                  shared: false
                  policies:
                    - noeviction
                    - allkeys-lru
                    - allkeys-lfu
                    - allkeys-lrm
                    - allkeys-random
                    - volatile-lru
                    - volatile-lfu
                    - volatile-lrm
                    - volatile-random
                    - volatile-ttl
                  warnings: []
                  nodes:
                    - address: state:6379
                      replica: false
                      policy: noeviction
                      maxMemoryBytes: 1073741824
                      usedMemoryBytes: 201326592
                      evictedKeys: 0
                cache:
                  policy: allkeys-lru
                  maxMemoryBytes: 268435456
                  usedMemoryBytes: 201326592
                  evictedKeys: 1204
                  shared: false
                  policies:
                    - noeviction
                    - allkeys-lru
                    - allkeys-lfu
                    - allkeys-lrm
                    - allkeys-random
                    - volatile-lru
                    - volatile-lfu
                    - volatile-lrm
                    - volatile-random
                    - volatile-ttl
                  warnings: []
                  nodes:
                    - address: cache:6379
                      replica: false
                      policy: allkeys-lru
                      maxMemoryBytes: 268435456
                      usedMemoryBytes: 201326592
                      evictedKeys: 1204
              schema:
                type: object
                properties:
                  state:
                    $ref: "#/components/schemas/EvictionStatus"
                  cache:
                    $ref: "#/components/schemas/EvictionStatus"
                required:
                  - state
                  - cache
                additionalProperties: false
                example:
                  state:
                    policy: noeviction
                    maxMemoryBytes: 1073741824
                    usedMemoryBytes: 201326592
                    evictedKeys: 0
                    shared: false
                    policies:
                      - noeviction
                      - allkeys-lru
                      - allkeys-lfu
                      - allkeys-lrm
                      - allkeys-random
                      - volatile-lru
                      - volatile-lfu
                      - volatile-lrm
                      - volatile-random
                      - volatile-ttl
                    warnings: []
                    nodes:
                      - address: state:6379
                        replica: false
                        policy: noeviction
                        maxMemoryBytes: 1073741824
                        usedMemoryBytes: 201326592
                        evictedKeys: 0
                  cache:
                    policy: allkeys-lru
                    maxMemoryBytes: 268435456
                    usedMemoryBytes: 201326592
                    evictedKeys: 1204
                    shared: false
                    policies:
                      - noeviction
                      - allkeys-lru
                      - allkeys-lfu
                      - allkeys-lrm
                      - allkeys-random
                      - volatile-lru
                      - volatile-lfu
                      - volatile-lrm
                      - volatile-random
                      - volatile-ttl
                    warnings: []
                    nodes:
                      - address: cache:6379
                        replica: false
                        policy: allkeys-lru
                        maxMemoryBytes: 268435456
                        usedMemoryBytes: 201326592
                        evictedKeys: 1204
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/eviction/{role}:
    put:
      operationId: updateEviction
      tags:
        - Eviction
      summary: Change a role's eviction policy or memory limit
      description: Changes every node of the role, replicas too. A setting that is left out stays as it is. Without
        `force`, 409 if state could be evicted or the limit is below the memory in use.
      security:
        - apiKey:
            - eviction:write
      parameters:
        - in: path
          name: role
          schema:
            type: string
            enum:
              - state
              - cache
            example: cache
          required: true
          example: cache
      requestBody:
        required: false
        content:
          application/json:
            example:
              policy: allkeys-lru
              maxMemoryBytes: 268435456
            schema:
              $ref: "#/components/schemas/EvictionChange"
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                policy: allkeys-lru
                maxMemoryBytes: 268435456
                usedMemoryBytes: 201326592
                evictedKeys: 1204
                shared: false
                policies:
                  - noeviction
                  - allkeys-lru
                  - allkeys-lfu
                  - allkeys-lrm
                  - allkeys-random
                  - volatile-lru
                  - volatile-lfu
                  - volatile-lrm
                  - volatile-random
                  - volatile-ttl
                warnings: []
                nodes:
                  - address: cache:6379
                    replica: false
                    policy: allkeys-lru
                    maxMemoryBytes: 268435456
                    usedMemoryBytes: 201326592
                    evictedKeys: 1204
                persisted: true
                partial: false
                changes:
                  - address: cache:6379
                    applied: true
                    persisted: true
                    reason: null
              schema:
                $ref: "#/components/schemas/EvictionResult"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "409":
          $ref: "#/components/responses/EVICTION_RISK-CONFIG_REFUSED"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/api-keys:
    post:
      operationId: createApiKey
      tags:
        - API keys
      summary: Make an API key
      description: A key can grant only what it may do itself, and for no longer than it lasts.
      security:
        - apiKey:
            - api-keys:write
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            example:
              name: mail worker
              scopes:
                - queues:work:mail
            schema:
              $ref: "#/components/schemas/NewApiKey"
      responses:
        "201":
          description: Created
          content:
            application/json:
              example:
                id: 019b78c8a6807c41d2e9
                name: mail worker
                scopes:
                  - queues:work:mail
                createdBy: API_KEYS entry 1
                createdAt: 2026-01-01T09:00:00.000Z
                expiresAt: null
                key: corral_019b78c8a6807c41d2e9_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
              schema:
                $ref: "#/components/schemas/CreatedApiKey"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "413":
          $ref: "#/components/responses/TOO_LARGE"
        "415":
          $ref: "#/components/responses/UNSUPPORTED_MEDIA_TYPE"
        "422":
          $ref: "#/components/responses/OUT_OF_RANGE"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    get:
      operationId: listApiKeys
      tags:
        - API keys
      summary: List the keys that work, oldest first
      description: Those in `API_KEYS` are not listed.
      security:
        - apiKey:
            - api-keys:read
      parameters:
        - in: query
          name: limit
          schema:
            description: Items in the page, 50 by default
            type: integer
            minimum: 1
            maximum: 1000
          description: Items in the page, 50 by default
        - in: query
          name: cursor
          schema:
            description: The `next` of the page before
            type: string
            maxLength: 2048
          description: The `next` of the page before
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                items:
                  - id: 019b78c8a6807c41d2e9
                    name: mail worker
                    scopes:
                      - queues:work:mail
                    createdBy: API_KEYS entry 1
                    createdAt: 2026-01-01T09:00:00.000Z
                    expiresAt: null
                next: null
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/ApiKey"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
                additionalProperties: false
                example:
                  items:
                    - id: 019b78c8a6807c41d2e9
                      name: mail worker
                      scopes:
                        - queues:work:mail
                      createdBy: API_KEYS entry 1
                      createdAt: 2026-01-01T09:00:00.000Z
                      expiresAt: null
                  next: null
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/api-keys/{id}:
    get:
      operationId: getApiKey
      tags:
        - API keys
      summary: Read a key's name and scopes
      security:
        - apiKey:
            - api-keys:read
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: The key's id, or the key itself
            example: 019b78c8a6807c41d2e9
          required: true
          description: The key's id, or the key itself
          example: 019b78c8a6807c41d2e9
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                id: 019b78c8a6807c41d2e9
                name: mail worker
                scopes:
                  - queues:work:mail
                createdBy: API_KEYS entry 1
                createdAt: 2026-01-01T09:00:00.000Z
                expiresAt: null
              schema:
                $ref: "#/components/schemas/ApiKey"
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "404":
          $ref: "#/components/responses/NOT_FOUND"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
    delete:
      operationId: deleteApiKey
      tags:
        - API keys
      summary: Revoke a key
      description: It stops working on every instance within a second, open streams and long polls included.
      security:
        - apiKey:
            - api-keys:write
      parameters:
        - in: path
          name: id
          schema:
            type: string
            minLength: 1
            maxLength: 256
            description: The key's id, or the key itself
            example: 019b78c8a6807c41d2e9
          required: true
          description: The key's id, or the key itself
          example: 019b78c8a6807c41d2e9
      responses:
        "204":
          description: No Content
        "400":
          $ref: "#/components/responses/INVALID_INPUT"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "412":
          $ref: "#/components/responses/PRECONDITION_FAILED"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /v1/api-key:
    get:
      operationId: getOwnApiKey
      tags:
        - API keys
      summary: Read the calling key's own name and scopes
      description: Any key may call it.
      security:
        - apiKey: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                name: mail worker
                scopes:
                  - queues:work:mail
                expiresAt: null
              schema:
                $ref: "#/components/schemas/OwnApiKey"
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "429":
          $ref: "#/components/responses/RATE_LIMITED"
        "500":
          $ref: "#/components/responses/REDIS_ERROR-INTERNAL"
        "503":
          $ref: "#/components/responses/REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED"
  /healthz:
    get:
      operationId: getHealth
      tags:
        - Service
      summary: Whether the process is alive
      security: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                status: ok
              schema:
                type: object
                properties:
                  status:
                    type: string
                    const: ok
                required:
                  - status
                additionalProperties: false
                example:
                  status: ok
        "500":
          $ref: "#/components/responses/INTERNAL"
  /readyz:
    get:
      operationId: getReadiness
      tags:
        - Service
      summary: Whether the service can serve, and which stores are away, full or read-only
      description: 503 while stopping, or when every store is away.
      security: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/json:
              example:
                status: degraded
                stores:
                  state: up
                  cache: down
                  database: up
                conditions:
                  state: ok
                  cache: away
              schema:
                $ref: "#/components/schemas/Readiness"
        "500":
          $ref: "#/components/responses/INTERNAL"
        "503":
          description: Service Unavailable
          content:
            application/json:
              example:
                status: degraded
                stores:
                  state: up
                  cache: down
                  database: up
                conditions:
                  state: ok
                  cache: away
              schema:
                $ref: "#/components/schemas/Readiness"
  /metrics:
    get:
      operationId: getMetrics
      tags:
        - Service
      summary: This instance's metrics, for Prometheus
      security:
        - apiKey:
            - metrics:read
      parameters: []
      responses:
        "200":
          description: OK
          content:
            text/plain:
              example: |
                corral_store_up{store="state"} 1
              schema:
                type: string
        "401":
          $ref: "#/components/responses/UNAUTHENTICATED"
        "403":
          $ref: "#/components/responses/FORBIDDEN"
        "500":
          $ref: "#/components/responses/INTERNAL"
  /openapi.yaml:
    get:
      operationId: getOpenApi
      tags:
        - Service
      summary: This document
      security: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            application/yaml:
              example: |
                openapi: 3.1.0
              schema:
                type: string
        "304":
          description: Not Modified
        "500":
          $ref: "#/components/responses/INTERNAL"
  /docs:
    get:
      operationId: getDocs
      tags:
        - Service
      summary: This document as a page
      security: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            text/html:
              example: |
                <!doctype html>
              schema:
                type: string
        "304":
          description: Not Modified
        "500":
          $ref: "#/components/responses/INTERNAL"
  /:
    get:
      operationId: getDashboard
      tags:
        - Service
      summary: The dashboard
      security: []
      parameters: []
      responses:
        "200":
          description: OK
          content:
            text/html:
              example: |
                <!doctype html>
              schema:
                type: string
        "304":
          description: Not Modified
        "500":
          $ref: "#/components/responses/INTERNAL"
components:
  schemas:
    ProductFields:
      type: object
      properties:
        sku:
          description: If given, the same as in the path
          type: string
        name:
          type: string
          minLength: 1
          maxLength: 256
        price:
          description: Not negative, with at most four decimals
          type:
            - string
            - number
        category:
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        tags:
          maxItems: 250
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
        description:
          anyOf:
            - type: string
              maxLength: 65536
            - type: "null"
        stock:
          anyOf:
            - type: integer
              minimum: 0
              maximum: 2147483647
            - type: "null"
          description: Null when stock is not counted
      required:
        - name
        - price
      additionalProperties: false
      example:
        name: Strong white flour, 25 kg
        price: "30.99"
        category: flour
        tags:
          - campaign
        stock: 200
    ProductChanges:
      type: object
      properties:
        sku:
          description: If given, the same as in the path
          type: string
        name:
          type: string
          minLength: 1
          maxLength: 256
        price:
          description: Not negative, with at most four decimals
          type:
            - string
            - number
        category:
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        tags:
          maxItems: 250
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
        description:
          anyOf:
            - type: string
              maxLength: 65536
            - type: "null"
        stock:
          anyOf:
            - type: integer
              minimum: 0
              maximum: 2147483647
            - type: "null"
          description: Null when stock is not counted
      additionalProperties: false
      example:
        price: "28.50"
    StockChange:
      type: object
      properties:
        delta:
          type: integer
          minimum: -2147483647
          maximum: 2147483647
      required:
        - delta
      additionalProperties: false
      example:
        delta: -3
    NewOrder:
      type: object
      properties:
        userId:
          description: Required with an API key. A cookie orders for its own user
          type: string
          minLength: 1
          maxLength: 256
        items:
          minItems: 1
          maxItems: 1000
          type: array
          items:
            type: object
            properties:
              sku:
                type: string
                minLength: 1
                maxLength: 256
              quantity:
                type: integer
                minimum: 1
                maximum: 2147483647
            required:
              - sku
              - quantity
            additionalProperties: false
        expectedTotal:
          description: The total that the buyer saw. If it is no longer right, the reply is 409 with the new `total`
          type:
            - string
            - number
            - "null"
        reference:
          description: The buyer's own name for the order, such as a purchase order's number
          minLength: 1
          maxLength: 256
          type:
            - string
            - "null"
        metadata:
          description: Kept with the order, such as an address. Up to 8 kB
          anyOf:
            - type: object
              propertyNames:
                type: string
              additionalProperties: {}
            - type: "null"
      required:
        - items
      additionalProperties: false
      example:
        userId: user123
        items:
          - sku: FL-001
            quantity: 2
    CacheAcquisition:
      type: object
      properties:
        tags:
          description: Deleting any of these tags invalidates the entry, and revokes its lease
          maxItems: 64
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
        leaseMs:
          description: How long you have to load the value, 10,000 by default
          type: integer
          minimum: 1
          maximum: 3600000
        waitMs:
          description: How long to wait for another client's load, 10,000 by default
          type: integer
          minimum: 0
          maximum: 60000
      additionalProperties: false
      example:
        tags:
          - category:flour
        leaseMs: 10000
        waitMs: 10000
    CacheFill:
      type: object
      properties:
        lease:
          type: string
          minLength: 1
          maxLength: 256
          description: The `lease` that acquire gave
        value:
          description: Any JSON value
        ttlMs:
          type: integer
          minimum: 1
          maximum: 31622400000
          description: How long the value stays fresh
        jitterMs:
          description: Up to this much is added to `ttlMs` at random
          type: integer
          minimum: 0
          maximum: 31622400000
      required:
        - lease
        - value
        - ttlMs
      additionalProperties: false
      example:
        lease: Zk3v0Qm8yTn1XbLw
        value:
          sku: FL-001
          price: "30.99"
        ttlMs: 60000
        jitterMs: 10000
    CacheLease:
      type: object
      properties:
        lease:
          type: string
          minLength: 1
          maxLength: 256
          description: The `lease` that acquire gave
      required:
        - lease
      additionalProperties: false
      example:
        lease: Zk3v0Qm8yTn1XbLw
    LockAcquisition:
      type: object
      properties:
        permits:
          description: How many may hold the lock at once, 1 by default
          type: integer
          minimum: 1
          maximum: 10000
        leaseMs:
          description: How long the permit lasts unless it is extended, 10,000 by default
          type: integer
          minimum: 10
          maximum: 86400000
        waitMs:
          description: How long to wait for a permit, 10,000 by default. 0 does not wait
          type: integer
          minimum: 0
          maximum: 60000
      additionalProperties: false
      example:
        leaseMs: 10000
        waitMs: 10000
    LockExtension:
      type: object
      properties:
        lease:
          type: string
          minLength: 1
          maxLength: 256
          description: The `lease` that acquire gave
        leaseMs:
          description: How long the permit lasts unless it is extended, 10,000 by default
          type: integer
          minimum: 10
          maximum: 86400000
      required:
        - lease
      additionalProperties: false
      example:
        lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
        leaseMs: 10000
    LockRelease:
      type: object
      properties:
        lease:
          type: string
          minLength: 1
          maxLength: 256
          description: The `lease` that acquire gave
      required:
        - lease
      additionalProperties: false
      example:
        lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
    LeaderboardDefinition:
      type: object
      properties:
        order:
          type: string
          enum:
            - desc
            - asc
          description: "`desc` puts the highest score first, and `asc` the lowest"
        mode:
          type: string
          enum:
            - set
            - best
            - add
          description: "`set` the member's score, keep its `best`, or `add` to it"
        period:
          type: string
          enum:
            - all
            - day
            - week
            - month
          description: How often the board starts afresh
        timeZone:
          type: string
          maxLength: 64
          description: The IANA time zone whose calendar periods follow
        keepPeriods:
          type: integer
          minimum: 0
          maximum: 1000
          description: How many past periods stay readable
        weekStartsOn:
          description: "The first day of a weekly period: its name, or 0 for Sunday to 6. Default `monday`"
          anyOf:
            - type: string
              enum:
                - sunday
                - monday
                - tuesday
                - wednesday
                - thursday
                - friday
                - saturday
            - type: integer
              minimum: 0
              maximum: 6
        maxMembers:
          description: Keeps only this many of the best members. Not with the mode `add`
          type: integer
          minimum: 1
          maximum: 4294967296
        onPeriodEnd:
          description: When a period ends, closes it to scores and adds one job `{board, period, startsAt, endsAt}` to
            this queue. The key needs `queues:write` for that queue too
          type: object
          properties:
            queue:
              type: string
              minLength: 1
              maxLength: 256
            graceMs:
              description: How long to wait for late scores. Default 0
              type: integer
              minimum: 0
              maximum: 31622400000
          required:
            - queue
          additionalProperties: false
        name:
          description: As in the path, so that a reply can be sent back
          type: string
      additionalProperties: false
      description: 'What is left out takes its default:
        `{"order":"desc","mode":"set","period":"all","timeZone":"UTC","keepPeriods":12}`'
      example:
        mode: best
        period: week
        timeZone: Europe/Istanbul
    SingleScore:
      type: object
      properties:
        member:
          type: string
          minLength: 1
          maxLength: 256
        score:
          type: number
          description: Within ±9007199254740991
        mode:
          type: string
          enum:
            - set
            - best
            - add
          description: "`set` the member's score, keep its `best`, or `add` to it"
        data:
          description: Any JSON, up to 16 kB. Left out, it stays; null removes it
        at:
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
          type: string
          maxLength: 64
      required:
        - member
        - score
      additionalProperties: false
      example:
        member: alice
        score: 9500
        data:
          country: TR
    ScoreBatch:
      type: object
      properties:
        items:
          maxItems: 1000
          type: array
          items:
            $ref: "#/components/schemas/ScoreSubmission"
        at:
          description: "Picks the period that holds this instant, or this date in the board's time zone, such as
            2026-03-29. Default: now"
          type: string
          maxLength: 64
      required:
        - items
      additionalProperties: false
      example:
        items:
          - member: alice
            score: 9500
            data:
              country: TR
    ScoreSubmission:
      type: object
      properties:
        member:
          type: string
          minLength: 1
          maxLength: 256
        score:
          type: number
          description: Within ±9007199254740991
        mode:
          type: string
          enum:
            - set
            - best
            - add
          description: "`set` the member's score, keep its `best`, or `add` to it"
        data:
          description: Any JSON, up to 16 kB. Left out, it stays; null removes it
      required:
        - member
        - score
      additionalProperties: false
      example:
        member: alice
        score: 9500
        data:
          country: TR
    NewSession:
      type: object
      properties:
        userId:
          type: string
          minLength: 1
          maxLength: 256
        data:
          type: object
          additionalProperties: true
          description: Written by a backend, such as a role. The user may read it
        userData:
          type: object
          additionalProperties: true
          description: The user may write it too, such as a cart or a theme
        channels:
          maxItems: 100
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
          description: Notification channels that the user may read beside their own. Only a backend grants them
        ttlMs:
          description: It ends after this long without use. 30 minutes by default
          type: integer
          minimum: 1
          maximum: 31622400000
        absoluteTtlMs:
          description: It ends after this long in any case. 30 days by default
          type: integer
          minimum: 1
          maximum: 31622400000
      required:
        - userId
      additionalProperties: false
      example:
        userId: user123
        data:
          role: dealer
    SessionChanges:
      type: object
      properties:
        data:
          type: object
          additionalProperties: true
          description: Written by a backend, such as a role. The user may read it
        userData:
          type: object
          additionalProperties: true
          description: The user may write it too, such as a cart or a theme
        channels:
          description: Replaces the granted channels. A withdrawn one stops on open streams
          anyOf:
            - maxItems: 100
              type: array
              items:
                type: string
                minLength: 1
                maxLength: 256
              description: Notification channels that the user may read beside their own. Only a backend grants them
            - type: "null"
      additionalProperties: false
      example:
        data:
          role: manager
          trial: null
    OwnSessionChanges:
      type: object
      properties:
        userData:
          type: object
          additionalProperties: true
          description: The user may write it too, such as a cart or a theme
      additionalProperties: false
      example:
        userData:
          theme: dark
          coupon: null
    LimiterDefinition:
      type: object
      properties:
        algorithm:
          description: "`fixed-window` by default"
          type: string
          enum:
            - fixed-window
            - sliding-window
            - token-bucket
        limits:
          minItems: 1
          maxItems: 10
          type: array
          items:
            $ref: "#/components/schemas/Limit"
          description: Charged all or none
        aligned:
          description: Start fixed windows on the clock (UTC), not at the first request
          type: boolean
        onOutage:
          description: "While Redis is away: admit (the default), answer 503, or count in each process"
          type: string
          enum:
            - allow
            - refuse
            - local
        blockMs:
          description: A refusal shuts the subject out for this long. Resetting the subject lifts that
          type: integer
          minimum: 0
          maximum: 31622400000
      required:
        - limits
      additionalProperties: false
      example:
        algorithm: fixed-window
        limits:
          - limit: 5
            windowMs: 60000
    Limit:
      type: object
      properties:
        limit:
          type: integer
          minimum: 1
          maximum: 1000000000000
        windowMs:
          type: integer
          minimum: 1
          maximum: 31622400000
      required:
        - limit
        - windowMs
      additionalProperties: false
    LimiterCharge:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 256
        cost:
          description: 1 by default
          type: integer
          minimum: 1
          maximum: 1000000000000
      required:
        - subject
      additionalProperties: false
      example:
        subject: user123
        cost: 1
    LimiterWait:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 256
        cost:
          description: 1 by default
          type: integer
          minimum: 1
          maximum: 1000000000000
        timeoutMs:
          description: 30 seconds by default
          type: integer
          minimum: 0
          maximum: 30000
      required:
        - subject
      additionalProperties: false
      example:
        subject: user123
        timeoutMs: 5000
    LimiterRefund:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 256
        cost:
          description: 1 by default
          type: integer
          minimum: 1
          maximum: 1000000000000
        chargedAt:
          description: From the reply to the charge. With it, nothing is given back once that window has ended
          type: string
          format: date-time
          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
      required:
        - subject
      additionalProperties: false
      example:
        subject: user123
        cost: 1
        chargedAt: 2026-03-01T09:30:00.000Z
    NewLimiterAttempt:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 256
      required:
        - subject
      additionalProperties: false
      example:
        subject: user123
    LimiterAttemptOutcome:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          maxLength: 256
        id:
          type: string
          minLength: 1
          maxLength: 256
        succeeded:
          type: boolean
      required:
        - subject
        - id
        - succeeded
      additionalProperties: false
      example:
        subject: user123
        id: 0b1f6c1e-52a4-4f0e-9d57-3c1e7a0d9b42
        succeeded: true
    LimiterBlock:
      type: object
      properties:
        blockMs:
          type: integer
          minimum: 1
          maximum: 31622400000
          description: How long, from now
      required:
        - blockMs
      additionalProperties: false
      example:
        blockMs: 900000
    SubjectLimits:
      type: object
      properties:
        limits:
          minItems: 1
          maxItems: 10
          type: array
          items:
            $ref: "#/components/schemas/Limit"
          description: Charged all or none
      required:
        - limits
      additionalProperties: false
      example:
        limits:
          - limit: 100
            windowMs: 60000
    QueueSettings:
      type: object
      properties:
        paused:
          description: A paused queue takes jobs and hands none out
          type: boolean
        maxLength:
          anyOf:
            - description: The most jobs that may be waiting or delayed
              type: integer
              minimum: 1
              maximum: 1000000000
            - type: "null"
        keepCompleted:
          description: How many completed jobs are kept. At first 1,000
          type: integer
          minimum: 0
          maximum: 1000000
        keepDead:
          description: How many dead jobs are kept. At first 10,000
          type: integer
          minimum: 0
          maximum: 1000000
        keepCompletedMs:
          anyOf:
            - description: How long completed jobs are kept
              type: integer
              minimum: 0
              maximum: 316224000000
            - type: "null"
        keepDeadMs:
          anyOf:
            - description: How long dead jobs are kept
              type: integer
              minimum: 0
              maximum: 316224000000
            - type: "null"
        keepEvents:
          description: How many events are kept. At first 0, which records none
          type: integer
          minimum: 0
          maximum: 100000
        concurrency:
          anyOf:
            - description: How many jobs may be active at once, across all workers
              type: integer
              minimum: 1
              maximum: 1000000
            - type: "null"
        rateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
        groupConcurrency:
          anyOf:
            - description: How many jobs of each group may be active at once
              type: integer
              minimum: 1
              maximum: 1000000
            - type: "null"
        groupRateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
      additionalProperties: false
      description: What is left out stays as it is, and null lifts a limit
      example:
        paused: false
        maxLength: 100000
    JobRateLimit:
      type: object
      properties:
        limit:
          type: integer
          minimum: 1
          maximum: 1000000000
        windowMs:
          type: integer
          minimum: 1
          maximum: 31622400000
      required:
        - limit
        - windowMs
      additionalProperties: false
      description: No more than `limit` jobs start in any span of `windowMs`
      example:
        limit: 100
        windowMs: 1000
    NewJob:
      type: object
      properties:
        data:
          description: Any JSON value
        delayMs:
          description: How long the job is held back
          type: integer
          minimum: 0
          maximum: 31622400000
        runAt:
          description: When it may start, in place of `delayMs`. A past time means now
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        name:
          description: The kind of job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        group:
          description: The tenant. Groups take turns
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        priority:
          description: A higher one goes first. Default 0
          type: integer
          minimum: -1000000
          maximum: 1000000
        maxAttempts:
          description: Deliveries before the job is dead. Default 3
          type: integer
          minimum: 1
          maximum: 1000
        backoff:
          description: "`exponential`, the default, doubles the wait with each failure"
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          description: The wait after the first failure. Default 1,000
          type: integer
          minimum: 0
          maximum: 86400000
        maxBackoffMs:
          description: The longest wait after a failure
          anyOf:
            - type: integer
              minimum: 0
              maximum: 86400000
            - type: "null"
        timeoutMs:
          description: How long one attempt may run. No `extend` passes it. No limit by default
          anyOf:
            - type: integer
              minimum: 1
              maximum: 86400000
            - type: "null"
        key:
          description: While a job with this key is unfinished, an add adds nothing and returns that job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        debounceMs:
          description: "With `key`: start this long after the last add, with its data"
          type: integer
          minimum: 1
          maximum: 31622400000
        maxDebounceMs:
          description: "With `debounceMs`: start this long after the first add at the latest"
          type: integer
          minimum: 1
          maximum: 31622400000
      required:
        - data
      additionalProperties: false
      example:
        data:
          dataset: users
    JobState:
      type: string
      enum:
        - waiting
        - delayed
        - active
        - completed
        - dead
    NewBatchJob:
      type: object
      properties:
        data:
          description: Any JSON value
        delayMs:
          description: How long the job is held back
          type: integer
          minimum: 0
          maximum: 31622400000
        runAt:
          description: When it may start, in place of `delayMs`. A past time means now
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        name:
          description: The kind of job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        group:
          description: The tenant. Groups take turns
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        priority:
          description: A higher one goes first. Default 0
          type: integer
          minimum: -1000000
          maximum: 1000000
        maxAttempts:
          description: Deliveries before the job is dead. Default 3
          type: integer
          minimum: 1
          maximum: 1000
        backoff:
          description: "`exponential`, the default, doubles the wait with each failure"
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          description: The wait after the first failure. Default 1,000
          type: integer
          minimum: 0
          maximum: 86400000
        maxBackoffMs:
          description: The longest wait after a failure
          anyOf:
            - type: integer
              minimum: 0
              maximum: 86400000
            - type: "null"
        timeoutMs:
          description: How long one attempt may run. No `extend` passes it. No limit by default
          anyOf:
            - type: integer
              minimum: 1
              maximum: 86400000
            - type: "null"
        key:
          description: While a job with this key is unfinished, an add adds nothing and returns that job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        debounceMs:
          description: "With `key`: start this long after the last add, with its data"
          type: integer
          minimum: 1
          maximum: 31622400000
        maxDebounceMs:
          description: "With `debounceMs`: start this long after the first add at the latest"
          type: integer
          minimum: 1
          maximum: 31622400000
        idempotencyKey:
          description: For 24 hours, an item with this key adds nothing. Every caller of the queue shares these keys
          type: string
          minLength: 1
          maxLength: 256
      required:
        - data
      additionalProperties: false
      example:
        data:
          dataset: users
    JobChanges:
      type: object
      properties:
        data:
          description: Any JSON value
        priority:
          description: A higher one goes first
          type: integer
          minimum: -1000000
          maximum: 1000000
        delayMs:
          description: It is due this long from now. 0 starts a delayed job now
          type: integer
          minimum: 0
          maximum: 31622400000
      additionalProperties: false
      example:
        priority: 10
    JobFilter:
      type: object
      properties:
        name:
          description: Only jobs with this name
          type: string
          minLength: 1
          maxLength: 256
        group:
          description: Only jobs of this group
          type: string
          minLength: 1
          maxLength: 256
      additionalProperties: false
      example:
        name: email
    JobRemoval:
      type: object
      properties:
        state:
          $ref: "#/components/schemas/JobState"
        name:
          description: Only jobs with this name
          type: string
          minLength: 1
          maxLength: 256
        group:
          description: Only jobs of this group
          type: string
          minLength: 1
          maxLength: 256
        olderThanMs:
          description: Only jobs that finished that long ago or, if unfinished, were added then
          type: integer
          minimum: 0
          maximum: 3162240000000
      required:
        - state
      additionalProperties: false
      example:
        state: dead
        olderThanMs: 86400000
    JobReservation:
      type: object
      properties:
        count:
          description: The most jobs to take. Default 1
          type: integer
          minimum: 1
          maximum: 1000
        leaseMs:
          description: The lease ends this long from now. Default 30,000
          type: integer
          minimum: 1
          maximum: 3600000
        waitMs:
          description: How long to wait for a first job. Default 0
          type: integer
          minimum: 0
          maximum: 60000
      additionalProperties: false
      example:
        count: 1
        leaseMs: 30000
        waitMs: 1000
    JobCompletion:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        result:
          description: Any JSON value
      required:
        - token
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        result:
          rows: 120
    JobFailure:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        error:
          description: Why. Past 4,096 characters the middle is cut
          type: string
        stack:
          description: A stack trace. Past 8,192 characters the middle is cut
          type: string
        retry:
          description: False makes the job dead at once
          type: boolean
      required:
        - token
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        error: The printer is offline
        retry: true
    JobExtension:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        leaseMs:
          description: The lease ends this long from now. By default, as it was reserved
          type: integer
          minimum: 1
          maximum: 3600000
        progress:
          description: Any JSON value
      required:
        - token
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        leaseMs: 30000
        progress: 40
    JobRelease:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
      required:
        - token
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
    JobRetryLater:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        delayMs:
          type: integer
          minimum: 0
          maximum: 31622400000
        hold:
          description: Also holds back the job's group, or the queue, that long
          type: string
          enum:
            - group
            - queue
        countAttempt:
          description: Count this as a failed attempt
          type: boolean
        error:
          description: Why. It is recorded if the attempt counts
          type: string
      required:
        - token
        - delayMs
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        delayMs: 60000
        hold: group
    JobLogLines:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        lines:
          maxItems: 100
          type: array
          items:
            type: string
      required:
        - token
        - lines
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        lines:
          - Fetched 120 rows
    JobStepResult:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        name:
          type: string
          minLength: 1
          maxLength: 256
        result:
          description: Any JSON value
      required:
        - token
        - name
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        name: charge
        result:
          chargeId: ch_1
    JobSleep:
      type: object
      properties:
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
        name:
          type: string
          minLength: 1
          maxLength: 256
        ms:
          type: integer
          minimum: 0
          maximum: 31622400000
      required:
        - token
        - name
        - ms
      additionalProperties: false
      example:
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
        name: cool-off
        ms: 60000
    JobGroupSettings:
      type: object
      properties:
        concurrency:
          anyOf:
            - description: How many of its jobs may be active at once
              type: integer
              minimum: 1
              maximum: 1000000
            - type: "null"
        rateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
        paused:
          description: A paused group takes jobs and starts none
          type: boolean
      additionalProperties: false
      description: What is left out stays as it is, and null leaves a limit to the queue's settings
      example:
        concurrency: 2
    ScheduleDefinition:
      type: object
      properties:
        cron:
          description: Five fields, or six with seconds first, or a name such as `@daily`
          type: string
        timeZone:
          description: An IANA name. Default `UTC`
          type: string
        everyMs:
          anyOf:
            - description: The time between runs, in place of `cron`
              type: integer
              minimum: 10
              maximum: 31622400000
            - type: "null"
        overlap:
          description: False skips a run while the last is unfinished
          type: boolean
        data:
          description: Any JSON value
        name:
          description: The kind of job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        group:
          description: The tenant. Groups take turns
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        priority:
          description: A higher one goes first. Default 0
          type: integer
          minimum: -1000000
          maximum: 1000000
        maxAttempts:
          description: Deliveries before the job is dead. Default 3
          type: integer
          minimum: 1
          maximum: 1000
        backoff:
          description: "`exponential`, the default, doubles the wait with each failure"
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          description: The wait after the first failure. Default 1,000
          type: integer
          minimum: 0
          maximum: 86400000
        maxBackoffMs:
          description: The longest wait after a failure
          anyOf:
            - type: integer
              minimum: 0
              maximum: 86400000
            - type: "null"
        timeoutMs:
          description: How long one attempt may run. No `extend` passes it. No limit by default
          anyOf:
            - type: integer
              minimum: 1
              maximum: 86400000
            - type: "null"
        id:
          description: Ignored, so that a schedule which was read can be sent back
          type: string
        nextRunAt:
          description: Ignored, so that a schedule which was read can be sent back
          type: string
      additionalProperties: false
      example:
        cron: 0 9 * * MON
        timeZone: Europe/Istanbul
        data:
          dataset: users
    NewFlow:
      type: object
      properties:
        queue:
          type: string
          minLength: 1
          maxLength: 256
        data:
          description: Any JSON value
        name:
          description: The kind of job
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        group:
          description: The tenant. Groups take turns
          anyOf:
            - type: string
              minLength: 1
              maxLength: 256
            - type: "null"
        priority:
          description: A higher one goes first. Default 0
          type: integer
          minimum: -1000000
          maximum: 1000000
        maxAttempts:
          description: Deliveries before the job is dead. Default 3
          type: integer
          minimum: 1
          maximum: 1000
        backoff:
          description: "`exponential`, the default, doubles the wait with each failure"
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          description: The wait after the first failure. Default 1,000
          type: integer
          minimum: 0
          maximum: 86400000
        maxBackoffMs:
          description: The longest wait after a failure
          anyOf:
            - type: integer
              minimum: 0
              maximum: 86400000
            - type: "null"
        timeoutMs:
          description: How long one attempt may run. No `extend` passes it. No limit by default
          anyOf:
            - type: integer
              minimum: 1
              maximum: 86400000
            - type: "null"
        delayMs:
          description: How long the job is held back
          type: integer
          minimum: 0
          maximum: 31622400000
        runAt:
          description: When it may start, in place of `delayMs`. A past time means now
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        onChildFailure:
          description: With `fail`, the default, a child that dies makes this job dead
          type: string
          enum:
            - fail
            - continue
        children:
          description: Each is a `NewFlow` too
          type: array
          items:
            type: object
            properties:
              queue:
                type: string
                minLength: 1
                maxLength: 256
            required:
              - queue
            additionalProperties: {}
      required:
        - queue
      additionalProperties: false
      example:
        queue: reports
        data:
          month: 2026-01
        children:
          - queue: exports
            data:
              part: 1
    BullMQImport:
      type: object
      properties:
        source:
          description: The name of BullMQ's queue. By default, this queue's
          type: string
          minLength: 1
          maxLength: 256
        prefix:
          description: BullMQ's `prefix`, with any braces. Default `bull`
          type: string
          minLength: 1
          maxLength: 256
        timeZone:
          description: The zone of patterns without `tz`. Default `UTC`
          type: string
          minLength: 1
          maxLength: 256
        dryRun:
          description: Reports, and writes nothing
          type: boolean
      additionalProperties: false
      example:
        source: mail
        dryRun: true
    NewNotification:
      type: object
      properties:
        data:
          description: Any JSON value
        liveOnly:
          description: Reach only the streams open now, and keep nothing
          type: boolean
      required:
        - data
      additionalProperties: false
      example:
        data:
          type: order.shipped
          orderId: "1042"
    ReadMark:
      type: object
      properties:
        id:
          type: string
          pattern: ^(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})$
        userId:
          description: "With an API key: whose read mark, on a channel that users share. A user always gets their own"
          type: string
          minLength: 1
          maxLength: 256
      required:
        - id
      additionalProperties: false
      example:
        id: 1767225600000-42
    EvictionChange:
      type: object
      properties:
        policy:
          type: string
          enum:
            - noeviction
            - allkeys-lru
            - allkeys-lfu
            - allkeys-lrm
            - allkeys-random
            - volatile-lru
            - volatile-lfu
            - volatile-lrm
            - volatile-random
            - volatile-ttl
        maxMemoryBytes:
          description: For each node. 0 means no limit
          type: integer
          minimum: 0
          maximum: 9007199254740991
        force:
          description: Make the change even if it could lose data
          type: boolean
      additionalProperties: false
      example:
        policy: allkeys-lru
        maxMemoryBytes: 268435456
    NewApiKey:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 256
          description: Who or what uses the key. The audit log shows it
        scopes:
          minItems: 1
          maxItems: 100
          type: array
          items:
            type: string
            maxLength: 1024
          description: Such as `orders:read`, `queues:work:mail` or `leaderboards:read:season-*`. `*` is everything
        expiresAt:
          description: By default, when the key that makes it expires, or else never
          anyOf:
            - type: string
              format: date-time
              pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|([+-](?:[01]\d|2[0-3]):[0-5]\d)))$
            - type: "null"
      required:
        - name
        - scopes
      additionalProperties: false
      example:
        name: mail worker
        scopes:
          - queues:work:mail
    Problem:
      type: object
      properties:
        title:
          type: string
        status:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        code:
          type: string
          enum:
            - INVALID_INPUT
            - VALUE_NOT_CACHEABLE
            - INSECURE_CONNECTION
            - UNAUTHENTICATED
            - FORBIDDEN
            - CROSS_ORIGIN
            - NOT_FOUND
            - METHOD_NOT_ALLOWED
            - LEASE_LOST
            - BOARD_IN_USE
            - WRONG_JOB_STATE
            - OUT_OF_STOCK
            - STOCK_NOT_COUNTED
            - EVICTION_RISK
            - CONFIG_REFUSED
            - TOO_LARGE
            - UNSUPPORTED_MEDIA_TYPE
            - IDEMPOTENCY_MISMATCH
            - SCORE_NOT_EXACT
            - COST_TOO_HIGH
            - UNKNOWN_SKU
            - IMPORT_REJECTED
            - OUT_OF_RANGE
            - RATE_LIMITED
            - INVALID_SETTING
            - JOB_FAILED
            - JOB_TIMEOUT
            - REDIS_ERROR
            - INTERNAL
            - REDIS_UNAVAILABLE
            - REDIS_NO_REPLY
            - REDIS_FULL
            - REDIS_READ_ONLY
            - REDIS_DENIED
            - DATABASE_UNAVAILABLE
            - QUEUE_FULL
            - BUSY
            - LOAD_TIMEOUT
            - WAIT_TIMEOUT
            - CLOSED
            - JOB_CANCELLED
            - QUEUE_NOT_PAUSED
            - PERIOD_CLOSED
            - PRICE_CHANGED
            - WRONG_ORDER_STATE
            - PRECONDITION_FAILED
          description: >-
            - `INVALID_INPUT` (400): A field or an argument is malformed, unknown or past its limit

            - `VALUE_NOT_CACHEABLE` (400): The value would not come back from the cache as it went in

            - `INSECURE_CONNECTION` (400): A Secure cookie cannot be set on a connection that looks
            unencrypted

            - `UNAUTHENTICATED` (401): The call needs an API key or a live session

            - `FORBIDDEN` (403): The caller may not do this

            - `CROSS_ORIGIN` (403): A write with the session cookie came from another origin

            - `NOT_FOUND` (404): There is no such thing

            - `METHOD_NOT_ALLOWED` (405): The path does not take this method

            - `LEASE_LOST` (409): The lease was revoked, or has gone to another holder

            - `BOARD_IN_USE` (409): The leaderboard has scores under another definition

            - `WRONG_JOB_STATE` (409): The job's state does not allow this

            - `OUT_OF_STOCK` (409): There is not enough stock

            - `STOCK_NOT_COUNTED` (409): The product's stock is not counted

            - `EVICTION_RISK` (409): The change could lose data, and needs force

            - `CONFIG_REFUSED` (409): The Redis server does not allow the change

            - `TOO_LARGE` (413): The input is past its size limit

            - `UNSUPPORTED_MEDIA_TYPE` (415): The body's type or charset is not one that the route reads

            - `IDEMPOTENCY_MISMATCH` (422): The idempotency key was used for a different request

            - `SCORE_NOT_EXACT` (422): The score cannot be stored exactly

            - `COST_TOO_HIGH` (422): The cost is above a limit, so it could never pass

            - `UNKNOWN_SKU` (422): No product has that SKU

            - `IMPORT_REJECTED` (422): The file has errors, and nothing was written

            - `OUT_OF_RANGE` (422): The result would be past a stated limit

            - `RATE_LIMITED` (429): The caller is over a rate limit

            - `INVALID_SETTING` (500): A setting or an option is wrong

            - `JOB_FAILED` (500): The awaited job is dead

            - `JOB_TIMEOUT` (500): The handler ran past the job's timeoutMs

            - `REDIS_ERROR` (500): Redis answered with an unexpected error

            - `INTERNAL` (500): An unexpected error, logged under the request id

            - `REDIS_UNAVAILABLE` (503): Redis is away, and the command was not run

            - `REDIS_NO_REPLY` (503): Redis did not answer, so a write may or may not have landed

            - `REDIS_FULL` (503): Redis is at its memory limit, and nothing was written

            - `REDIS_READ_ONLY` (503): Redis is not taking writes, and nothing was written

            - `REDIS_DENIED` (503): Redis refused the user or the command

            - `DATABASE_UNAVAILABLE` (503): Postgres is away or too slow

            - `QUEUE_FULL` (503): The queue is at its maxLength

            - `BUSY` (503): Too much of this work is under way

            - `LOAD_TIMEOUT` (503): The loader ran past its deadline

            - `WAIT_TIMEOUT` (503): The wait ended before the result came

            - `CLOSED` (503): The toolkit or the service is shutting down

            - `JOB_CANCELLED` (409): The job was cancelled

            - `QUEUE_NOT_PAUSED` (409): The BullMQ queue to import is not paused

            - `PERIOD_CLOSED` (409): The leaderboard's period has ended, and takes no more scores

            - `PRICE_CHANGED` (409): The order's total is not the expected one

            - `WRONG_ORDER_STATE` (409): The order's status does not allow this

            - `PRECONDITION_FAILED` (412): If-Match or If-None-Match does not hold, and nothing was written
        detail:
          type: string
          description: What happened, and what to do
        requestId:
          type: string
        errors:
          type: array
          items:
            type: object
            properties:
              field:
                type: string
              line:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              message:
                type: string
            required:
              - message
            additionalProperties: {}
        retryAfterMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
      required:
        - title
        - status
        - code
        - detail
      additionalProperties: {}
      description: An RFC 9457 problem. Some codes add members of their own.
    ImportResult:
      type: object
      properties:
        created:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        updated:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        unchanged:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        skipped:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Bad rows, notes, totals, drafts, parents, and repeated SKUs
        errors:
          type: array
          items:
            type: object
            properties:
              line:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              column:
                type: string
              message:
                type: string
            required:
              - line
              - message
            additionalProperties: false
          description: Why rows were skipped, for up to 1,000 of them. The file's first line is 1
        format:
          type: string
          description: "Whose file it is: plain, shopify, woocommerce, magento, prestashop, google. More may be added"
        sheet:
          description: "For a workbook: the sheet that was read"
          type: string
        columns:
          type: object
          properties:
            used:
              type: object
              properties:
                sku:
                  type: string
                name:
                  type: string
                price:
                  type: string
                category:
                  type: string
                stock:
                  type: string
                tags:
                  type: string
                description:
                  type: string
              additionalProperties: false
              description: The header of the column that feeds each field. Other fields are left alone
            consulted:
              type: array
              items:
                type: string
              description: Columns that decide how a row is read, such as a status
            ignored:
              type: array
              items:
                type: string
              description: Columns that were not read
          required:
            - used
            - consulted
            - ignored
          additionalProperties: false
        warnings:
          type: array
          items:
            type: object
            properties:
              line:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              count:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              message:
                type: string
            required:
              - line
              - count
              - message
            additionalProperties: false
          description: "What was imported, but perhaps not as meant: its first line, and how many rows"
        sample:
          description: "Of a dry run: the first 20 products"
          type: array
          items:
            type: object
            properties:
              line:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              outcome:
                type: string
                enum:
                  - created
                  - updated
                  - unchanged
              before:
                anyOf:
                  - $ref: "#/components/schemas/Product"
                  - type: "null"
                description: The product as it is now. Null if it is new
              after:
                $ref: "#/components/schemas/Product"
            required:
              - line
              - outcome
              - before
              - after
            additionalProperties: false
        previewToken:
          description: Of a dry run. Send it with the import
          type: string
      required:
        - created
        - updated
        - unchanged
        - skipped
        - errors
        - format
        - columns
        - warnings
      additionalProperties: false
      example:
        created: 40
        updated: 2
        unchanged: 0
        skipped: 1
        errors:
          - line: 7
            column: Price
            message: The price "call us" is not a number.
        format: plain
        columns:
          used:
            sku: SKU
            name: Name
            price: Price
          consulted: []
          ignored:
            - Cost
        warnings: []
    Product:
      type: object
      properties:
        sku:
          type: string
        name:
          type: string
        price:
          type: string
          description: A decimal with two to four decimals
          example: "30.99"
        category:
          type:
            - string
            - "null"
        tags:
          type: array
          items:
            type: string
        description:
          type:
            - string
            - "null"
        stock:
          anyOf:
            - type: integer
              minimum: 0
              maximum: 2147483647
            - type: "null"
          description: Null when stock is not counted
      required:
        - sku
        - name
        - price
        - category
        - tags
        - description
        - stock
      additionalProperties: false
      example:
        sku: FL-001
        name: Strong white flour, 25 kg
        price: "30.99"
        category: flour
        tags:
          - campaign
        description: null
        stock: 200
    ListedProduct:
      type: object
      properties:
        sku:
          type: string
        name:
          type: string
        price:
          type: string
          description: A decimal with two to four decimals
          example: "30.99"
        category:
          type:
            - string
            - "null"
        tags:
          type: array
          items:
            type: string
        inStock:
          type: boolean
          description: True too when stock is not counted
        description:
          description: Only with `sku`
          type:
            - string
            - "null"
        stock:
          description: Only with `sku`
          anyOf:
            - type: integer
              minimum: 0
              maximum: 2147483647
            - type: "null"
      required:
        - sku
        - name
        - price
        - category
        - tags
        - inStock
      additionalProperties: false
      example:
        sku: FL-001
        name: Strong white flour, 25 kg
        price: "30.99"
        category: flour
        tags:
          - campaign
        inStock: true
    Category:
      type: object
      properties:
        name:
          type: string
        count:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
      required:
        - name
        - count
      additionalProperties: false
      example:
        name: flour
        count: 20
    Order:
      type: object
      properties:
        id:
          type: string
        userId:
          type: string
        status:
          type: string
          enum:
            - placed
            - fulfilled
            - cancelled
        total:
          type: string
          description: A decimal with two to four decimals
          example: "30.99"
        items:
          type: array
          items:
            type: object
            properties:
              sku:
                type: string
              name:
                type: string
              quantity:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              price:
                type: string
                description: A decimal with two to four decimals
                example: "30.99"
            required:
              - sku
              - name
              - quantity
              - price
            additionalProperties: false
        reference:
          type:
            - string
            - "null"
        metadata:
          anyOf:
            - type: object
              propertyNames:
                type: string
              additionalProperties: {}
            - type: "null"
        createdAt:
          type: string
          format: date-time
        fulfilledAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        cancelledAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      required:
        - id
        - userId
        - status
        - total
        - items
        - reference
        - metadata
        - createdAt
        - fulfilledAt
        - cancelledAt
      additionalProperties: false
      example:
        id: 0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34
        userId: user123
        status: placed
        total: "61.98"
        items:
          - sku: FL-001
            name: Strong white flour, 25 kg
            quantity: 2
            price: "30.99"
        reference: PO-8841
        metadata:
          deliverTo: Back door
        createdAt: 2026-03-02T09:30:00.000Z
        fulfilledAt: null
        cancelledAt: null
    OutboxStatus:
      type: object
      properties:
        pending:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        oldestAgeMs:
          type:
            - number
            - "null"
        failingCount:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Those that only wait behind a failing one are not counted
        failing:
          type: array
          items:
            $ref: "#/components/schemas/FailingEffect"
          description: The oldest 100
      required:
        - pending
        - oldestAgeMs
        - failingCount
        - failing
      additionalProperties: false
      example:
        pending: 12
        oldestAgeMs: 41000
        failingCount: 1
        failing:
          - id: 5d2c7a90-3e1b-4f6a-8c44-1b9e0f7d2a63
            kind: job
            target: fulfilment
            attempts: 8
            error: "QUEUE_FULL: this would take the queue past its maxLength, so nothing was added."
            createdAt: 2026-03-02T09:30:00.000Z
            nextTryAt: 2026-03-02T09:30:44.000Z
    FailingEffect:
      type: object
      properties:
        id:
          type: string
        kind:
          type: string
          description: Such as `job`, `notification`, `scores` or `invalidation`
        target:
          description: Its queue, channel or board
          type:
            - string
            - "null"
        attempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        error:
          type: string
        createdAt:
          type: string
          format: date-time
        nextTryAt:
          type: string
          format: date-time
      required:
        - id
        - kind
        - target
        - attempts
        - error
        - createdAt
        - nextTryAt
      additionalProperties: false
    CacheValue:
      type: object
      properties:
        value:
          description: Any JSON value
      required:
        - value
      additionalProperties: false
      example:
        value:
          sku: FL-001
          price: "30.99"
    CacheStats:
      type: object
      properties:
        hits:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Reads served without waiting for a load
        misses:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: All other reads
        loads:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Runs of a loader, and leases granted
        coalesced:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Misses that were served by another read's load
        refreshes:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Loads started in the background, ahead of expiry
      required:
        - hits
        - misses
        - loads
        - coalesced
        - refreshes
      additionalProperties: false
      example:
        hits: 9500
        misses: 500
        loads: 3
        coalesced: 499
        refreshes: 2
    LockLease:
      type: object
      properties:
        lease:
          type: string
          minLength: 1
          maxLength: 256
          description: The `lease` that acquire gave
        fence:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Greater than that of every earlier holder
        validForMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Extend it or stop within this time, less the reply's way to you
      required:
        - lease
        - fence
        - validForMs
      additionalProperties: false
      example:
        lease: MTc5ODU1MzQwMDAwMDAwMDAwMDAxd2ViLTE6NDI0MjpaazN2MFFtOC4x
        fence: 1798553400000000
        validForMs: 8998
    LockReleased:
      type: object
      properties:
        released:
          type: boolean
          description: False if it had run out or been released
      required:
        - released
      additionalProperties: false
      example:
        released: true
    LockStatus:
      type: object
      properties:
        name:
          type: string
        holderCount:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        waiterCount:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        holders:
          type: array
          items:
            $ref: "#/components/schemas/LockClaimant"
          description: "The oldest first: up to 100, or 10 in a list"
        waiters:
          type: array
          items:
            $ref: "#/components/schemas/LockClaimant"
          description: "The next first: up to 100, or 10 in a list"
      required:
        - name
        - holderCount
        - waiterCount
        - holders
        - waiters
      additionalProperties: false
      example:
        name: invoice-42
        holderCount: 1
        waiterCount: 0
        holders:
          - fence: 1798553400000000
            permits: 1
            owner: web-1:4242
            requestedAt: 2026-12-29T14:10:00.000Z
            expiresAt: 2026-12-29T14:10:10.000Z
        waiters: []
    LockClaimant:
      type: object
      properties:
        fence:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Greater than that of every earlier holder
        permits:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The `permits` that it asked under
        owner:
          type: string
          description: The host and process id that asked. Over HTTP, those of the service
        requestedAt:
          type: string
          format: date-time
        expiresAt:
          type: string
          format: date-time
          description: When it is dropped unless it renews
      required:
        - fence
        - permits
        - owner
        - requestedAt
        - expiresAt
      additionalProperties: false
    LeaderboardList:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Leaderboard"
        next:
          type:
            - string
            - "null"
      required:
        - items
        - next
      additionalProperties: false
      example:
        items:
          - name: season
            order: desc
            mode: set
            period: all
            timeZone: UTC
            keepPeriods: 12
        next: null
    Leaderboard:
      type: object
      properties:
        name:
          type: string
        order:
          type: string
          enum:
            - desc
            - asc
          description: "`desc` puts the highest score first, and `asc` the lowest"
        mode:
          type: string
          enum:
            - set
            - best
            - add
          description: "`set` the member's score, keep its `best`, or `add` to it"
        period:
          type: string
          enum:
            - all
            - day
            - week
            - month
          description: How often the board starts afresh
        timeZone:
          type: string
          maxLength: 64
          description: The IANA time zone whose calendar periods follow
        keepPeriods:
          type: integer
          minimum: 0
          maximum: 1000
          description: How many past periods stay readable
        weekStartsOn:
          description: "The first day of a weekly period: its name, or 0 for Sunday to 6. Default `monday`"
          anyOf:
            - type: string
              enum:
                - sunday
                - monday
                - tuesday
                - wednesday
                - thursday
                - friday
                - saturday
            - type: integer
              minimum: 0
              maximum: 6
        maxMembers:
          description: Keeps only this many of the best members. Not with the mode `add`
          type: integer
          minimum: 1
          maximum: 4294967296
        onPeriodEnd:
          description: When a period ends, closes it to scores and adds one job `{board, period, startsAt, endsAt}` to
            this queue. The key needs `queues:write` for that queue too
          type: object
          properties:
            queue:
              type: string
              minLength: 1
              maxLength: 256
            graceMs:
              description: How long to wait for late scores. Default 0
              type: integer
              minimum: 0
              maximum: 31622400000
          required:
            - queue
          additionalProperties: false
      required:
        - name
        - order
        - mode
        - period
        - timeZone
        - keepPeriods
      additionalProperties: false
      example:
        name: season
        order: desc
        mode: set
        period: all
        timeZone: UTC
        keepPeriods: 12
    LeaderboardEntry:
      type: object
      properties:
        member:
          type: string
        score:
          type: number
        rank:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: 1 for the best. Equal scores share a rank
        position:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: 1 for the best. Among equal scores, the first to get there leads
        data:
          description: Any JSON value
        dropped:
          description: In the reply to a score that is not among the best `maxMembers`, and so was not kept
          type: boolean
          const: true
        period:
          description: "On a board with periods: the date of this one's first day"
          type: string
        startsAt:
          description: The period's first instant
          type: string
          format: date-time
        endsAt:
          description: The first instant of the next period
          type: string
          format: date-time
      required:
        - member
        - score
        - rank
        - position
        - data
      additionalProperties: false
      example:
        member: alice
        score: 9500
        rank: 1
        position: 1
        data:
          country: TR
    LeaderboardEntries:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/LeaderboardEntry"
      required:
        - items
      additionalProperties: false
      example:
        items:
          - member: alice
            score: 9500
            rank: 1
            position: 1
            data:
              country: TR
    LeaderboardEntryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/LeaderboardEntry"
        next:
          type:
            - string
            - "null"
        total:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: How many members the board has in this period
        period:
          description: "On a board with periods: the date of this one's first day"
          type: string
        startsAt:
          description: The period's first instant
          type: string
          format: date-time
        endsAt:
          description: The first instant of the next period
          type: string
          format: date-time
      required:
        - items
        - next
        - total
      additionalProperties: false
      example:
        items:
          - member: alice
            score: 9500
            rank: 1
            position: 1
            data:
              country: TR
        next: null
        total: 1
    LeaderboardEntryDetail:
      type: object
      properties:
        member:
          type: string
        score:
          type: number
        rank:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: 1 for the best. Equal scores share a rank
        position:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: 1 for the best. Among equal scores, the first to get there leads
        data:
          description: Any JSON value
        dropped:
          description: In the reply to a score that is not among the best `maxMembers`, and so was not kept
          type: boolean
          const: true
        period:
          description: "On a board with periods: the date of this one's first day"
          type: string
        startsAt:
          description: The period's first instant
          type: string
          format: date-time
        endsAt:
          description: The first instant of the next period
          type: string
          format: date-time
        percentile:
          type: number
          description: "The share of members that it beats or ties: 100 for the best"
      required:
        - member
        - score
        - rank
        - position
        - data
        - percentile
      additionalProperties: false
      example:
        member: alice
        score: 9500
        rank: 1
        position: 1
        data:
          country: TR
        percentile: 100
    StartedSession:
      type: object
      properties:
        id:
          type: string
          description: Names the session to a backend. It cannot be used as a cookie
        userId:
          type: string
        data:
          type: object
          additionalProperties: true
          description: Written by a backend, such as a role. The user may read it
        userData:
          type: object
          additionalProperties: true
          description: The user may write it too, such as a cart or a theme
        channels:
          maxItems: 100
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
          description: Notification channels that the user may read beside their own. Only a backend grants them
        createdAt:
          type: string
          format: date-time
        expiresAt:
          type: string
          format: date-time
        cookie:
          type: string
          description: "`corral.sid=…`, ready for a Cookie header. It is shown only here"
      required:
        - id
        - userId
        - data
        - userData
        - channels
        - createdAt
        - expiresAt
        - cookie
      additionalProperties: false
      example:
        id: kq3Zr0bVw8T1xYh5mN2cJg
        userId: user123
        data:
          role: dealer
        userData:
          theme: dark
        channels:
          - team:7
        createdAt: 2026-03-02T09:00:00.000Z
        expiresAt: 2026-03-02T09:30:00.000Z
        cookie: corral.sid=s%3AVn4c0mT7yQx2LrB9eKd1.hW6sPz3uJf8aGo5iRt0YbE
    Session:
      type: object
      properties:
        id:
          type: string
          description: Names the session to a backend. It cannot be used as a cookie
        userId:
          description: Null in an express-session app's session before sign-in
          type:
            - string
            - "null"
        data:
          type: object
          additionalProperties: true
          description: Written by a backend, such as a role. The user may read it
        userData:
          type: object
          additionalProperties: true
          description: The user may write it too, such as a cart or a theme
        channels:
          maxItems: 100
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 256
          description: Notification channels that the user may read beside their own. Only a backend grants them
        createdAt:
          type: string
          format: date-time
        expiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: When it ends unless used again. Null under `disableTTL`
      required:
        - id
        - userId
        - data
        - userData
        - channels
        - createdAt
        - expiresAt
      additionalProperties: false
      example:
        id: kq3Zr0bVw8T1xYh5mN2cJg
        userId: user123
        data:
          role: dealer
        userData:
          theme: dark
        channels:
          - team:7
        createdAt: 2026-03-02T09:00:00.000Z
        expiresAt: 2026-03-02T09:30:00.000Z
    Limiter:
      type: object
      properties:
        name:
          type: string
        algorithm:
          description: "`fixed-window` by default"
          type: string
          enum:
            - fixed-window
            - sliding-window
            - token-bucket
        limits:
          minItems: 1
          maxItems: 10
          type: array
          items:
            $ref: "#/components/schemas/Limit"
          description: Charged all or none
        aligned:
          description: Start fixed windows on the clock (UTC), not at the first request
          type: boolean
        onOutage:
          description: "While Redis is away: admit (the default), answer 503, or count in each process"
          type: string
          enum:
            - allow
            - refuse
            - local
        blockMs:
          description: A refusal shuts the subject out for this long. Resetting the subject lifts that
          type: integer
          minimum: 0
          maximum: 31622400000
        source:
          description: "With `include=code`: whether the rules above are the stored ones, or the first of `inCode`"
          type: string
          enum:
            - stored
            - code
        inCode:
          description: "With `include=code`: the rules that programs give this name in code"
          type: array
          items:
            $ref: "#/components/schemas/LimiterInCode"
      required:
        - name
        - algorithm
        - limits
        - aligned
        - onOutage
      additionalProperties: false
      example:
        name: api
        algorithm: fixed-window
        limits:
          - limit: 5
            windowMs: 60000
        aligned: false
        onOutage: allow
    LimiterInCode:
      type: object
      properties:
        variant:
          type: string
          description: Tells these rules from others under the same name
        algorithm:
          description: "`fixed-window` by default"
          type: string
          enum:
            - fixed-window
            - sliding-window
            - token-bucket
        limits:
          minItems: 1
          maxItems: 10
          type: array
          items:
            $ref: "#/components/schemas/Limit"
          description: Charged all or none
        aligned:
          description: Start fixed windows on the clock (UTC), not at the first request
          type: boolean
        onOutage:
          description: "While Redis is away: admit (the default), answer 503, or count in each process"
          type: string
          enum:
            - allow
            - refuse
            - local
        blockMs:
          description: A refusal shuts the subject out for this long. Resetting the subject lifts that
          type: integer
          minimum: 0
          maximum: 31622400000
        lastUsedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: To the minute. Null if no use is recorded yet
      required:
        - variant
        - algorithm
        - limits
        - aligned
        - onOutage
        - lastUsedAt
      additionalProperties: false
    LimiterDecision:
      type: object
      properties:
        allowed:
          type: boolean
        remaining:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: What is left of the tightest limit
        resetMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Until `remaining` next grows
        chargedAt:
          description: For a refund. Absent when nothing was charged in Redis
          type: string
          format: date-time
        fallback:
          description: Present when Redis was away
          type: string
          enum:
            - allow
            - local
      required:
        - allowed
        - remaining
        - resetMs
      additionalProperties: false
      example:
        allowed: true
        remaining: 4
        resetMs: 60000
        chargedAt: 2026-03-01T09:30:00.000Z
    LimiterAttempt:
      type: object
      properties:
        allowed:
          type: boolean
        remaining:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: What is left of the tightest limit
        resetMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Until `remaining` next grows
        chargedAt:
          description: For a refund. Absent when nothing was charged in Redis
          type: string
          format: date-time
        fallback:
          description: Present when Redis was away
          type: string
          enum:
            - allow
            - local
        id:
          type: string
      required:
        - allowed
        - remaining
        - resetMs
        - id
      additionalProperties: false
      example:
        id: 0b1f6c1e-52a4-4f0e-9d57-3c1e7a0d9b42
        allowed: true
        remaining: 4
        resetMs: 60000
        chargedAt: 2026-03-01T09:30:00.000Z
    LimiterSubject:
      type: object
      properties:
        allowed:
          type: boolean
        remaining:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: What is left of the tightest limit
        resetMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Until `remaining` next grows
        retryAfterMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Until a request of cost 1 would pass
        limit:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The tightest limit
        windowMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        limits:
          minItems: 1
          maxItems: 10
          type: array
          items:
            $ref: "#/components/schemas/Limit"
          description: Charged all or none
        hasOwnLimits:
          type: boolean
        block:
          description: Present while the subject is shut out
          type: object
          properties:
            reason:
              type: string
              enum:
                - over-limit
                - failed-attempts
                - manual
                - unknown
              description: What started it
            remainingMs:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - reason
            - remainingMs
          additionalProperties: false
      required:
        - allowed
        - remaining
        - resetMs
        - retryAfterMs
        - limit
        - windowMs
        - limits
        - hasOwnLimits
      additionalProperties: false
      example:
        allowed: true
        remaining: 4
        resetMs: 41000
        retryAfterMs: 0
        limit: 5
        windowMs: 60000
        limits:
          - limit: 5
            windowMs: 60000
        hasOwnLimits: false
    Queue:
      type: object
      properties:
        name:
          type: string
        exists:
          type: boolean
          description: Whether it has had a job, or has a schedule or a setting
        counts:
          type: object
          properties:
            waiting:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            delayed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            active:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            completed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            dead:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - waiting
            - delayed
            - active
            - completed
            - dead
          additionalProperties: false
        cancelled:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: How many of the dead jobs were cancelled
        totals:
          type: object
          properties:
            completed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            failed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - completed
            - failed
          additionalProperties: false
          description: Completed jobs and failed attempts. Retention does not lower them
        oldestWaitingMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
          description: The longest wait among the jobs that are first in a line
        heldUntil:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: Until when a job that asked to run later holds the queue
        paused:
          type: boolean
        maxLength:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        keepCompleted:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        keepDead:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        keepCompletedMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        keepDeadMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        keepEvents:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        concurrency:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        rateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
        groupConcurrency:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        groupRateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
      required:
        - name
        - exists
        - counts
        - cancelled
        - totals
        - oldestWaitingMs
        - heldUntil
        - paused
        - maxLength
        - keepCompleted
        - keepDead
        - keepCompletedMs
        - keepDeadMs
        - keepEvents
        - concurrency
        - rateLimit
        - groupConcurrency
        - groupRateLimit
      additionalProperties: false
      example:
        name: reports
        exists: true
        counts:
          waiting: 2
          delayed: 0
          active: 1
          completed: 40
          dead: 0
        cancelled: 0
        totals:
          completed: 40
          failed: 3
        oldestWaitingMs: 120
        heldUntil: null
        paused: false
        maxLength: null
        keepCompleted: 1000
        keepDead: 10000
        keepCompletedMs: null
        keepDeadMs: null
        keepEvents: 0
        concurrency: null
        rateLimit: null
        groupConcurrency: 1
        groupRateLimit: null
    Job:
      type: object
      properties:
        id:
          type: string
        state:
          $ref: "#/components/schemas/JobState"
        data:
          description: Any JSON value
        attempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Deliveries so far, the current one included
        progress:
          description: Any JSON value
        result:
          description: Any JSON value
        error:
          description: Why the latest failed attempt failed
          type:
            - string
            - "null"
        cancelled:
          type: boolean
          description: It is dead, or will be once its worker has stopped
        key:
          type:
            - string
            - "null"
        name:
          type:
            - string
            - "null"
        group:
          type:
            - string
            - "null"
        priority:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxAttempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        backoff:
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxBackoffMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        timeoutMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        createdAt:
          type: string
          format: date-time
        runAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: When a delayed job is due. Null while it waits for other jobs
        startedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: When its latest attempt began
        leaseExpiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        finishedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        scheduleId:
          type:
            - string
            - "null"
        scheduledAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: The run of the schedule that it stands for
        parent:
          anyOf:
            - type: object
              properties:
                queue:
                  type: string
                id:
                  type: string
              required:
                - queue
                - id
              additionalProperties: false
            - type: "null"
        pendingChildren:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        traceparent:
          description: The W3C trace context of the add
          type:
            - string
            - "null"
        logs:
          type: array
          items:
            type: string
          description: The newest 100 lines
        failures:
          type: array
          items:
            type: object
            properties:
              attempt:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              at:
                type: string
                format: date-time
              message:
                type: string
              stack:
                type:
                  - string
                  - "null"
            required:
              - attempt
              - at
              - message
              - stack
            additionalProperties: false
          description: The newest 10
        steps:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
              at:
                type: string
                format: date-time
              result:
                description: Any JSON value
              wakeAt:
                anyOf:
                  - type: string
                    format: date-time
                  - type: "null"
                description: When a sleep ends. Null for a step
            required:
              - name
              - at
              - result
              - wakeAt
            additionalProperties: false
        duplicate:
          description: "In the reply to an add with a `key`: whether this job already had that key"
          type: boolean
      required:
        - id
        - state
        - data
        - attempts
        - progress
        - result
        - error
        - cancelled
        - key
        - name
        - group
        - priority
        - maxAttempts
        - backoff
        - backoffMs
        - maxBackoffMs
        - timeoutMs
        - createdAt
        - runAt
        - startedAt
        - leaseExpiresAt
        - finishedAt
        - scheduleId
        - scheduledAt
        - parent
        - pendingChildren
        - traceparent
        - logs
        - failures
        - steps
      additionalProperties: false
      example:
        id: "1767258000000001"
        state: waiting
        data:
          dataset: users
        attempts: 0
        progress: null
        result: null
        error: null
        cancelled: false
        key: null
        name: null
        group: null
        priority: 0
        maxAttempts: 3
        backoff: exponential
        backoffMs: 1000
        maxBackoffMs: null
        timeoutMs: null
        createdAt: 2026-01-01T09:00:00.000Z
        runAt: null
        startedAt: null
        leaseExpiresAt: null
        finishedAt: null
        scheduleId: null
        scheduledAt: null
        parent: null
        pendingChildren: 0
        traceparent: null
        logs: []
        failures: []
        steps: []
    JobCount:
      type: object
      properties:
        count:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
      required:
        - count
      additionalProperties: false
      example:
        count: 12
    ReservedJob:
      type: object
      properties:
        id:
          type: string
        state:
          $ref: "#/components/schemas/JobState"
        data:
          description: Any JSON value
        attempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Deliveries so far, the current one included
        progress:
          description: Any JSON value
        result:
          description: Any JSON value
        error:
          description: Why the latest failed attempt failed
          type:
            - string
            - "null"
        cancelled:
          type: boolean
          description: It is dead, or will be once its worker has stopped
        key:
          type:
            - string
            - "null"
        name:
          type:
            - string
            - "null"
        group:
          type:
            - string
            - "null"
        priority:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxAttempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        backoff:
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxBackoffMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        timeoutMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        createdAt:
          type: string
          format: date-time
        runAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: When a delayed job is due. Null while it waits for other jobs
        startedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: When its latest attempt began
        leaseExpiresAt:
          type: string
          format: date-time
        finishedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        scheduleId:
          type:
            - string
            - "null"
        scheduledAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: The run of the schedule that it stands for
        parent:
          anyOf:
            - type: object
              properties:
                queue:
                  type: string
                id:
                  type: string
              required:
                - queue
                - id
              additionalProperties: false
            - type: "null"
        pendingChildren:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        traceparent:
          description: The W3C trace context of the add
          type:
            - string
            - "null"
        logs:
          type: array
          items:
            type: string
          description: The newest 100 lines
        failures:
          type: array
          items:
            type: object
            properties:
              attempt:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
              at:
                type: string
                format: date-time
              message:
                type: string
              stack:
                type:
                  - string
                  - "null"
            required:
              - attempt
              - at
              - message
              - stack
            additionalProperties: false
          description: The newest 10
        steps:
          type: array
          items:
            type: object
            properties:
              name:
                type: string
              at:
                type: string
                format: date-time
              result:
                description: Any JSON value
              wakeAt:
                anyOf:
                  - type: string
                    format: date-time
                  - type: "null"
                description: When a sleep ends. Null for a step
            required:
              - name
              - at
              - result
              - wakeAt
            additionalProperties: false
        duplicate:
          description: "In the reply to an add with a `key`: whether this job already had that key"
          type: boolean
        token:
          type: string
          minLength: 1
          maxLength: 256
          description: Proves the lease. It comes with the reserved job
      required:
        - id
        - state
        - data
        - attempts
        - progress
        - result
        - error
        - cancelled
        - key
        - name
        - group
        - priority
        - maxAttempts
        - backoff
        - backoffMs
        - maxBackoffMs
        - timeoutMs
        - createdAt
        - runAt
        - startedAt
        - leaseExpiresAt
        - finishedAt
        - scheduleId
        - scheduledAt
        - parent
        - pendingChildren
        - traceparent
        - logs
        - failures
        - steps
        - token
      additionalProperties: false
      example:
        id: "1767258000000001"
        state: active
        data:
          dataset: users
        attempts: 1
        progress: null
        result: null
        error: null
        cancelled: false
        key: null
        name: null
        group: null
        priority: 0
        maxAttempts: 3
        backoff: exponential
        backoffMs: 1000
        maxBackoffMs: null
        timeoutMs: null
        createdAt: 2026-01-01T09:00:00.000Z
        runAt: null
        startedAt: null
        leaseExpiresAt: 2026-01-01T09:00:30.000Z
        finishedAt: null
        scheduleId: null
        scheduledAt: null
        parent: null
        pendingChildren: 0
        traceparent: null
        logs: []
        failures: []
        steps: []
        token: 9d1e-3f6a8c1b7e42_1767258000000_30000.1767258000000001
    JobGroup:
      type: object
      properties:
        name:
          type: string
        counts:
          type: object
          properties:
            waiting:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            delayed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            active:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - waiting
            - delayed
            - active
          additionalProperties: false
        concurrency:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        rateLimit:
          anyOf:
            - $ref: "#/components/schemas/JobRateLimit"
            - type: "null"
        paused:
          type: boolean
        heldUntil:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: Until when a job that asked to run later holds the group
      required:
        - name
        - counts
        - concurrency
        - rateLimit
        - paused
        - heldUntil
      additionalProperties: false
      example:
        name: tenant-7
        counts:
          waiting: 12
          delayed: 0
          active: 2
        concurrency: 2
        rateLimit: null
        paused: false
        heldUntil: null
    Schedule:
      type: object
      properties:
        id:
          type: string
        cron:
          type: string
          description: Empty for an interval
        timeZone:
          type: string
        everyMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        overlap:
          type: boolean
        data:
          description: Any JSON value
        name:
          type:
            - string
            - "null"
        group:
          type:
            - string
            - "null"
        priority:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxAttempts:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        backoff:
          type: string
          enum:
            - exponential
            - fixed
        backoffMs:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        maxBackoffMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        timeoutMs:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
        nextRunAt:
          type: string
          format: date-time
      required:
        - id
        - cron
        - timeZone
        - everyMs
        - overlap
        - data
        - name
        - group
        - priority
        - maxAttempts
        - backoff
        - backoffMs
        - maxBackoffMs
        - timeoutMs
        - nextRunAt
      additionalProperties: false
      example:
        id: weekly
        cron: 0 9 * * MON
        timeZone: Europe/Istanbul
        data:
          dataset: users
        everyMs: null
        overlap: true
        name: null
        group: null
        priority: 0
        maxAttempts: 3
        backoff: exponential
        backoffMs: 1000
        maxBackoffMs: null
        timeoutMs: null
        nextRunAt: 2026-01-05T06:00:00.000Z
    AddedFlow:
      type: object
      properties:
        id:
          type: string
        queue:
          type: string
        children:
          type: array
          items:
            $ref: "#/components/schemas/AddedFlow"
      required:
        - id
        - queue
        - children
      additionalProperties: false
      example:
        id: "1767258000000001"
        queue: reports
        children:
          - id: "1767258000000001"
            queue: exports
            children: []
    Flow:
      type: object
      properties:
        id:
          type: string
        queue:
          type: string
        name:
          type:
            - string
            - "null"
        state:
          anyOf:
            - $ref: "#/components/schemas/JobState"
            - type: "null"
          description: Null for a job that is gone and has told its parent nothing
        children:
          type: array
          items:
            $ref: "#/components/schemas/Flow"
      required:
        - id
        - queue
        - name
        - state
        - children
      additionalProperties: false
      example:
        id: "1767258000000001"
        queue: reports
        name: null
        state: delayed
        children:
          - id: "1767258000000001"
            queue: exports
            children: []
            name: null
            state: active
    FlowChildren:
      type: object
      properties:
        items:
          type: array
          items:
            type: object
            properties:
              queue:
                type: string
              id:
                type: string
              state:
                type: string
                enum:
                  - pending
                  - completed
                  - dead
                description: "`dead` is also cancelled or removed"
              result:
                description: Any JSON value
              error:
                type:
                  - string
                  - "null"
            required:
              - queue
              - id
              - state
              - result
              - error
            additionalProperties: false
      required:
        - items
      additionalProperties: false
      example:
        items:
          - queue: exports
            id: "1767258000000001"
            state: completed
            result:
              rows: 120
            error: null
    BullMQImportResult:
      type: object
      properties:
        moved:
          type: object
          properties:
            waiting:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            delayed:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            dead:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            schedules:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
          required:
            - waiting
            - delayed
            - dead
            - schedules
          additionalProperties: false
        movedBefore:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: The jobs and schedules that an earlier import brought
        left:
          type: array
          items:
            type: object
            properties:
              reason:
                type: string
              ids:
                type: array
                items:
                  type: string
            required:
              - reason
              - ids
            additionalProperties: false
          description: What was not moved, with BullMQ's ids
        changes:
          type: array
          items:
            type: object
            properties:
              change:
                type: string
              count:
                type: integer
                minimum: -9007199254740991
                maximum: 9007199254740991
            required:
              - change
              - count
            additionalProperties: false
          description: How what was moved differs from the original
        notes:
          type: array
          items:
            type: string
          description: What to know of the queue as a whole
      required:
        - moved
        - movedBefore
        - left
        - changes
        - notes
      additionalProperties: false
      example:
        moved:
          waiting: 1204
          delayed: 37
          dead: 5
          schedules: 2
        movedBefore: 0
        left: []
        changes: []
        notes: []
    PublishedNotification:
      type: object
      properties:
        id:
          description: Null for a live-only message
          type:
            - string
            - "null"
      required:
        - id
      additionalProperties: false
      example:
        id: 1767225600000-42
    NotificationFeed:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Notification"
        next:
          type:
            - string
            - "null"
        unread:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Kept messages that are newer than the read mark
      required:
        - items
        - next
        - unread
      additionalProperties: false
      example:
        items:
          - id: 1767225600000-42
            data:
              type: order.shipped
              orderId: "1042"
            createdAt: 2026-01-01T00:00:00.000Z
            read: false
        next: null
        unread: 1
    Notification:
      type: object
      properties:
        id:
          type: string
        data:
          description: Any JSON value
        createdAt:
          type: string
          format: date-time
        read:
          type: boolean
          description: Whether the read mark covers it
      required:
        - id
        - data
        - createdAt
        - read
      additionalProperties: false
      example:
        id: 1767225600000-42
        data:
          type: order.shipped
          orderId: "1042"
        createdAt: 2026-01-01T00:00:00.000Z
        read: false
    UnreadCount:
      type: object
      properties:
        unread:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
          description: Kept messages that are newer than the read mark
      required:
        - unread
      additionalProperties: false
      example:
        unread: 0
    FollowerPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Follower"
        next:
          type:
            - string
            - "null"
        total:
          description: All the topic's followers. Absent with `alsoFollowing`
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
      required:
        - items
        - next
      additionalProperties: false
      example:
        items:
          - userId: user123
        next: null
        total: 1
    Follower:
      type: object
      properties:
        userId:
          type: string
      required:
        - userId
      additionalProperties: false
      example:
        userId: user123
    EvictionStatus:
      type: object
      properties:
        policy:
          description: Null, like the figures, if the server cannot be read
          type:
            - string
            - "null"
        maxMemoryBytes:
          description: 0 means no limit
          type:
            - number
            - "null"
        usedMemoryBytes:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
          description: What counts towards the limit
        evictedKeys:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
          description: Since the server started
        shared:
          type: boolean
          description: One server has both roles
        policies:
          type: array
          items:
            type: string
            enum:
              - noeviction
              - allkeys-lru
              - allkeys-lfu
              - allkeys-lrm
              - allkeys-random
              - volatile-lru
              - volatile-lfu
              - volatile-lrm
              - volatile-random
              - volatile-ttl
          description: Those that every node has
        warnings:
          type: array
          items:
            type: string
        nodes:
          type: array
          items:
            type: object
            properties:
              address:
                type: string
              replica:
                type: boolean
              policy:
                description: Null, like the figures, if the server cannot be read
                type:
                  - string
                  - "null"
              maxMemoryBytes:
                description: 0 means no limit
                type:
                  - number
                  - "null"
              usedMemoryBytes:
                anyOf:
                  - type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  - type: "null"
                description: What counts towards the limit
              evictedKeys:
                anyOf:
                  - type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  - type: "null"
                description: Since the server started
            required:
              - address
              - replica
              - policy
              - maxMemoryBytes
              - usedMemoryBytes
              - evictedKeys
            additionalProperties: false
      required:
        - policy
        - maxMemoryBytes
        - usedMemoryBytes
        - evictedKeys
        - shared
        - policies
        - warnings
        - nodes
      additionalProperties: false
      description: Of several masters, the fullest one's figures. `evictedKeys` sums them all
      example:
        policy: allkeys-lru
        maxMemoryBytes: 268435456
        usedMemoryBytes: 201326592
        evictedKeys: 1204
        shared: false
        policies:
          - noeviction
          - allkeys-lru
          - allkeys-lfu
          - allkeys-lrm
          - allkeys-random
          - volatile-lru
          - volatile-lfu
          - volatile-lrm
          - volatile-random
          - volatile-ttl
        warnings: []
        nodes:
          - address: cache:6379
            replica: false
            policy: allkeys-lru
            maxMemoryBytes: 268435456
            usedMemoryBytes: 201326592
            evictedKeys: 1204
    EvictionResult:
      type: object
      properties:
        policy:
          description: Null, like the figures, if the server cannot be read
          type:
            - string
            - "null"
        maxMemoryBytes:
          description: 0 means no limit
          type:
            - number
            - "null"
        usedMemoryBytes:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
          description: What counts towards the limit
        evictedKeys:
          anyOf:
            - type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            - type: "null"
          description: Since the server started
        shared:
          type: boolean
          description: One server has both roles
        policies:
          type: array
          items:
            type: string
            enum:
              - noeviction
              - allkeys-lru
              - allkeys-lfu
              - allkeys-lrm
              - allkeys-random
              - volatile-lru
              - volatile-lfu
              - volatile-lrm
              - volatile-random
              - volatile-ttl
          description: Those that every node has
        warnings:
          type: array
          items:
            type: string
        nodes:
          type: array
          items:
            type: object
            properties:
              address:
                type: string
              replica:
                type: boolean
              policy:
                description: Null, like the figures, if the server cannot be read
                type:
                  - string
                  - "null"
              maxMemoryBytes:
                description: 0 means no limit
                type:
                  - number
                  - "null"
              usedMemoryBytes:
                anyOf:
                  - type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  - type: "null"
                description: What counts towards the limit
              evictedKeys:
                anyOf:
                  - type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                  - type: "null"
                description: Since the server started
            required:
              - address
              - replica
              - policy
              - maxMemoryBytes
              - usedMemoryBytes
              - evictedKeys
            additionalProperties: false
        persisted:
          type: boolean
          description: Every node saved the change, so it outlives a restart
        partial:
          type: boolean
          description: Some node did not confirm the change
        changes:
          type: array
          items:
            type: object
            properties:
              address:
                type: string
              applied:
                type: boolean
              persisted:
                type: boolean
              reason:
                type:
                  - string
                  - "null"
            required:
              - address
              - applied
              - persisted
              - reason
            additionalProperties: false
      required:
        - policy
        - maxMemoryBytes
        - usedMemoryBytes
        - evictedKeys
        - shared
        - policies
        - warnings
        - nodes
        - persisted
        - partial
        - changes
      additionalProperties: false
      example:
        policy: allkeys-lru
        maxMemoryBytes: 268435456
        usedMemoryBytes: 201326592
        evictedKeys: 1204
        shared: false
        policies:
          - noeviction
          - allkeys-lru
          - allkeys-lfu
          - allkeys-lrm
          - allkeys-random
          - volatile-lru
          - volatile-lfu
          - volatile-lrm
          - volatile-random
          - volatile-ttl
        warnings: []
        nodes:
          - address: cache:6379
            replica: false
            policy: allkeys-lru
            maxMemoryBytes: 268435456
            usedMemoryBytes: 201326592
            evictedKeys: 1204
        persisted: true
        partial: false
        changes:
          - address: cache:6379
            applied: true
            persisted: true
            reason: null
    CreatedApiKey:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        scopes:
          type: array
          items:
            type: string
        createdBy:
          type: string
          description: The name of the key that made it
        createdAt:
          type: string
          format: date-time
        expiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        key:
          type: string
          description: "The secret, for `Authorization: Bearer`. It is shown only here"
      required:
        - id
        - name
        - scopes
        - createdBy
        - createdAt
        - expiresAt
        - key
      additionalProperties: false
      example:
        id: 019b78c8a6807c41d2e9
        name: mail worker
        scopes:
          - queues:work:mail
        createdBy: API_KEYS entry 1
        createdAt: 2026-01-01T09:00:00.000Z
        expiresAt: null
        key: corral_019b78c8a6807c41d2e9_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    ApiKey:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        scopes:
          type: array
          items:
            type: string
        createdBy:
          type: string
          description: The name of the key that made it
        createdAt:
          type: string
          format: date-time
        expiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      required:
        - id
        - name
        - scopes
        - createdBy
        - createdAt
        - expiresAt
      additionalProperties: false
      example:
        id: 019b78c8a6807c41d2e9
        name: mail worker
        scopes:
          - queues:work:mail
        createdBy: API_KEYS entry 1
        createdAt: 2026-01-01T09:00:00.000Z
        expiresAt: null
    OwnApiKey:
      type: object
      properties:
        name:
          type: string
        scopes:
          type: array
          items:
            type: string
        expiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      required:
        - name
        - scopes
        - expiresAt
      additionalProperties: false
      example:
        name: mail worker
        scopes:
          - queues:work:mail
        expiresAt: null
    Readiness:
      type: object
      properties:
        status:
          type: string
          enum:
            - ok
            - degraded
            - unavailable
            - stopping
        stores:
          type: object
          properties:
            state:
              type: string
              enum:
                - up
                - down
            cache:
              type: string
              enum:
                - up
                - down
            database:
              type: string
              enum:
                - up
                - down
          required:
            - state
            - cache
          additionalProperties: false
        conditions:
          type: object
          properties:
            state:
              type: string
              enum:
                - ok
                - full
                - read-only
                - away
                - misconfigured
            cache:
              type: string
              enum:
                - ok
                - full
                - read-only
                - away
                - misconfigured
          required:
            - state
            - cache
          additionalProperties: false
          description: Each Redis server's state in more detail. One that is `full` or `read-only` is still `up`
      required:
        - status
        - stores
        - conditions
      additionalProperties: false
      example:
        status: degraded
        stores:
          state: up
          cache: down
          database: up
        conditions:
          state: ok
          cache: away
  responses:
    INVALID_INPUT:
      description: "`INVALID_INPUT`: A field or an argument is malformed, unknown or past its limit."
      content:
        application/problem+json:
          example:
            title: Bad Request
            status: 400
            code: INVALID_INPUT
            detail: A field or an argument is malformed, unknown or past its limit.
          schema:
            $ref: "#/components/schemas/Problem"
    UNAUTHENTICATED:
      description: "`UNAUTHENTICATED`: The call needs an API key or a live session."
      content:
        application/problem+json:
          example:
            title: Unauthorized
            status: 401
            code: UNAUTHENTICATED
            detail: The call needs an API key or a live session.
          schema:
            $ref: "#/components/schemas/Problem"
    FORBIDDEN:
      description: "`FORBIDDEN`: The caller may not do this."
      content:
        application/problem+json:
          example:
            title: Forbidden
            status: 403
            code: FORBIDDEN
            detail: The caller may not do this.
          schema:
            $ref: "#/components/schemas/Problem"
    TOO_LARGE:
      description: "`TOO_LARGE`: The input is past its size limit."
      content:
        application/problem+json:
          example:
            title: Payload Too Large
            status: 413
            code: TOO_LARGE
            detail: The input is past its size limit.
          schema:
            $ref: "#/components/schemas/Problem"
    UNSUPPORTED_MEDIA_TYPE:
      description: "`UNSUPPORTED_MEDIA_TYPE`: The body's type or charset is not one that the route reads."
      content:
        application/problem+json:
          example:
            title: Unsupported Media Type
            status: 415
            code: UNSUPPORTED_MEDIA_TYPE
            detail: The body's type or charset is not one that the route reads.
          schema:
            $ref: "#/components/schemas/Problem"
    IMPORT_REJECTED:
      description: "`IMPORT_REJECTED`: The file has errors, and nothing was written."
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: IMPORT_REJECTED
            detail: The file has errors, and nothing was written.
          schema:
            $ref: "#/components/schemas/Problem"
    RATE_LIMITED:
      description: "`RATE_LIMITED`: The caller is over a rate limit."
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Too Many Requests
            status: 429
            code: RATE_LIMITED
            detail: The caller is over a rate limit.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_ERROR-INTERNAL:
      description: |-
        `REDIS_ERROR`: Redis answered with an unexpected error.

        `INTERNAL`: An unexpected error, logged under the request id.
      content:
        application/problem+json:
          example:
            title: Internal Server Error
            status: 500
            code: REDIS_ERROR
            detail: Redis answered with an unexpected error.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABASE_UNAVAILABLE-BUSY-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `DATABASE_UNAVAILABLE`: Postgres is away or too slow.

        `BUSY`: Too much of this work is under way.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    PRECONDITION_FAILED:
      description: "`PRECONDITION_FAILED`: If-Match or If-None-Match does not hold, and nothing was written."
      content:
        application/problem+json:
          example:
            title: Precondition Failed
            status: 412
            code: PRECONDITION_FAILED
            detail: If-Match or If-None-Match does not hold, and nothing was written.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABASE_UNAVAILABLE-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `DATABASE_UNAVAILABLE`: Postgres is away or too slow.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-DATABASE_UNAVAILABLE-BUSY-LOAD_TIMEOUT-WAIT_TIMEOUT-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `DATABASE_UNAVAILABLE`: Postgres is away or too slow.

        `BUSY`: Too much of this work is under way.

        `LOAD_TIMEOUT`: The loader ran past its deadline.

        `WAIT_TIMEOUT`: The wait ended before the result came.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    NOT_FOUND:
      description: "`NOT_FOUND`: There is no such thing."
      content:
        application/problem+json:
          example:
            title: Not Found
            status: 404
            code: NOT_FOUND
            detail: There is no such thing.
          schema:
            $ref: "#/components/schemas/Problem"
    OUT_OF_STOCK-STOCK_NOT_COUNTED:
      description: |-
        `OUT_OF_STOCK`: There is not enough stock.

        `STOCK_NOT_COUNTED`: The product's stock is not counted.
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: OUT_OF_STOCK
            detail: There is not enough stock.
          schema:
            $ref: "#/components/schemas/Problem"
    IDEMPOTENCY_MISMATCH-OUT_OF_RANGE:
      description: |-
        `IDEMPOTENCY_MISMATCH`: The idempotency key was used for a different request.

        `OUT_OF_RANGE`: The result would be past a stated limit.
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: IDEMPOTENCY_MISMATCH
            detail: The idempotency key was used for a different request.
          schema:
            $ref: "#/components/schemas/Problem"
    FORBIDDEN-CROSS_ORIGIN:
      description: |-
        `FORBIDDEN`: The caller may not do this.

        `CROSS_ORIGIN`: A write with the session cookie came from another origin.
      content:
        application/problem+json:
          example:
            title: Forbidden
            status: 403
            code: FORBIDDEN
            detail: The caller may not do this.
          schema:
            $ref: "#/components/schemas/Problem"
    OUT_OF_STOCK-PRICE_CHANGED:
      description: |-
        `OUT_OF_STOCK`: There is not enough stock.

        `PRICE_CHANGED`: The order's total is not the expected one.
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: OUT_OF_STOCK
            detail: There is not enough stock.
          schema:
            $ref: "#/components/schemas/Problem"
    IDEMPOTENCY_MISMATCH-UNKNOWN_SKU:
      description: |-
        `IDEMPOTENCY_MISMATCH`: The idempotency key was used for a different request.

        `UNKNOWN_SKU`: No product has that SKU.
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: IDEMPOTENCY_MISMATCH
            detail: The idempotency key was used for a different request.
          schema:
            $ref: "#/components/schemas/Problem"
    WRONG_ORDER_STATE:
      description: "`WRONG_ORDER_STATE`: The order's status does not allow this."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: WRONG_ORDER_STATE
            detail: The order's status does not allow this.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-WAIT_TIMEOUT-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `BUSY`: Too much of this work is under way.

        `WAIT_TIMEOUT`: The wait ended before the result came.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    LEASE_LOST:
      description: "`LEASE_LOST`: The lease was revoked, or has gone to another holder."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: LEASE_LOST
            detail: The lease was revoked, or has gone to another holder.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    BOARD_IN_USE:
      description: "`BOARD_IN_USE`: The leaderboard has scores under another definition."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: BOARD_IN_USE
            detail: The leaderboard has scores under another definition.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-BUSY-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `BUSY`: Too much of this work is under way.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    IDEMPOTENCY_MISMATCH-SCORE_NOT_EXACT:
      description: |-
        `IDEMPOTENCY_MISMATCH`: The idempotency key was used for a different request.

        `SCORE_NOT_EXACT`: The score cannot be stored exactly.
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: IDEMPOTENCY_MISMATCH
            detail: The idempotency key was used for a different request.
          schema:
            $ref: "#/components/schemas/Problem"
    PERIOD_CLOSED:
      description: "`PERIOD_CLOSED`: The leaderboard's period has ended, and takes no more scores."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: PERIOD_CLOSED
            detail: The leaderboard's period has ended, and takes no more scores.
          schema:
            $ref: "#/components/schemas/Problem"
    INVALID_INPUT-INSECURE_CONNECTION:
      description: |-
        `INVALID_INPUT`: A field or an argument is malformed, unknown or past its limit.

        `INSECURE_CONNECTION`: A Secure cookie cannot be set on a connection that looks unencrypted.
      content:
        application/problem+json:
          example:
            title: Bad Request
            status: 400
            code: INVALID_INPUT
            detail: A field or an argument is malformed, unknown or past its limit.
          schema:
            $ref: "#/components/schemas/Problem"
    COST_TOO_HIGH:
      description: "`COST_TOO_HIGH`: The cost is above a limit, so it could never pass."
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: COST_TOO_HIGH
            detail: The cost is above a limit, so it could never pass.
          schema:
            $ref: "#/components/schemas/Problem"
    IDEMPOTENCY_MISMATCH:
      description: "`IDEMPOTENCY_MISMATCH`: The idempotency key was used for a different request."
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: IDEMPOTENCY_MISMATCH
            detail: The idempotency key was used for a different request.
          schema:
            $ref: "#/components/schemas/Problem"
    REDIS_UNAVAILABLE-REDIS_NO_REPLY-REDIS_FULL-REDIS_READ_ONLY-REDIS_DENIED-QUEUE_FULL-CLOSED:
      description: |-
        `REDIS_UNAVAILABLE`: Redis is away, and the command was not run.

        `REDIS_NO_REPLY`: Redis did not answer, so a write may or may not have landed.

        `REDIS_FULL`: Redis is at its memory limit, and nothing was written.

        `REDIS_READ_ONLY`: Redis is not taking writes, and nothing was written.

        `REDIS_DENIED`: Redis refused the user or the command.

        `QUEUE_FULL`: The queue is at its maxLength.

        `CLOSED`: The toolkit or the service is shutting down.
      headers:
        Retry-After:
          description: Seconds to wait
          schema:
            description: Seconds to wait
            type: string
      content:
        application/problem+json:
          example:
            title: Service Unavailable
            status: 503
            code: REDIS_UNAVAILABLE
            detail: Redis is away, and the command was not run.
          schema:
            $ref: "#/components/schemas/Problem"
    WRONG_JOB_STATE:
      description: "`WRONG_JOB_STATE`: The job's state does not allow this."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: WRONG_JOB_STATE
            detail: The job's state does not allow this.
          schema:
            $ref: "#/components/schemas/Problem"
    LEASE_LOST-JOB_CANCELLED:
      description: |-
        `LEASE_LOST`: The lease was revoked, or has gone to another holder.

        `JOB_CANCELLED`: The job was cancelled.
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: LEASE_LOST
            detail: The lease was revoked, or has gone to another holder.
          schema:
            $ref: "#/components/schemas/Problem"
    OUT_OF_RANGE:
      description: "`OUT_OF_RANGE`: The result would be past a stated limit."
      content:
        application/problem+json:
          example:
            title: Unprocessable Entity
            status: 422
            code: OUT_OF_RANGE
            detail: The result would be past a stated limit.
          schema:
            $ref: "#/components/schemas/Problem"
    QUEUE_NOT_PAUSED:
      description: "`QUEUE_NOT_PAUSED`: The BullMQ queue to import is not paused."
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: QUEUE_NOT_PAUSED
            detail: The BullMQ queue to import is not paused.
          schema:
            $ref: "#/components/schemas/Problem"
    EVICTION_RISK-CONFIG_REFUSED:
      description: |-
        `EVICTION_RISK`: The change could lose data, and needs force.

        `CONFIG_REFUSED`: The Redis server does not allow the change.
      content:
        application/problem+json:
          example:
            title: Conflict
            status: 409
            code: EVICTION_RISK
            detail: The change could lose data, and needs force.
          schema:
            $ref: "#/components/schemas/Problem"
    INTERNAL:
      description: "`INTERNAL`: An unexpected error, logged under the request id."
      content:
        application/problem+json:
          example:
            title: Internal Server Error
            status: 500
            code: INTERNAL
            detail: An unexpected error, logged under the request id.
          schema:
            $ref: "#/components/schemas/Problem"
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: A backend's key, from API_KEYS or POST /v1/api-keys
    session:
      type: apiKey
      in: cookie
      name: corral.sid
      description: An end user's session

topics:
  - name: shop.orders
    partitions: 6
access:
  - principal: User:checkout
    as: producer
    topic: shop.orders
    transactional_id: checkout-*
  - principal: User:CN=billing,O=Shop
    host: 10.0.0.7
    as: consumer
    topic: pay.*
    group: billing
  - principal: User:totals
    as: streams
    application: totals
    reads:
      - shop.orders
      - shop.returns
    writes: shop.totals
    exactly_once: true

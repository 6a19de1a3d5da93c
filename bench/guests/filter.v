// For Yosys to synthesise: a filter with programmable coefficients and a CRC of its output.
module filter #(parameter TAPS = 8, WIDTH = 12) (
    input clock, reset, load,
    input [$clog2(TAPS)-1:0] address,
    input [WIDTH-1:0] sample,
    output reg [2*WIDTH-1:0] result,
    output reg [31:0] crc
);
  reg [WIDTH-1:0] coefficients[0:TAPS-1];
  reg [TAPS*WIDTH-1:0] history;
  reg [2*WIDTH-1:0] sum;
  reg [31:0] next_crc;
  integer i;

  always @* begin
    sum = 0;
    for (i = 0; i < TAPS; i = i + 1) sum = sum + coefficients[i] * history[i*WIDTH+:WIDTH];
    next_crc = crc;
    for (i = 0; i < 2 * WIDTH; i = i + 1)
      next_crc = (next_crc >> 1) ^ (next_crc[0] ^ result[i] ? 32'hedb88320 : 32'h0);
  end

  always @(posedge clock) begin
    if (load) coefficients[address] <= sample;
    else history <= {history, sample};
    result <= sum;
    crc <= reset ? ~32'h0 : next_crc;
  end
endmodule

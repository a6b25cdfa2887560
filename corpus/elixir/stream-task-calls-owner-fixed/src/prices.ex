defmodule Prices do
  use GenServer

  def start_link(rate), do: GenServer.start_link(__MODULE__, rate, name: __MODULE__)
  def rate, do: GenServer.call(__MODULE__, :rate)
  def convert(amounts), do: GenServer.call(__MODULE__, {:convert, amounts}, :infinity)

  @impl true
  def init(rate), do: {:ok, rate}

  @impl true
  def handle_call(:rate, _from, rate), do: {:reply, rate, rate}

  def handle_call({:convert, amounts}, _from, rate) do
    converted =
      amounts
      |> Task.async_stream(fn amount -> amount * rate end)
      |> Enum.map(fn {:ok, amount} -> amount end)

    {:reply, converted, rate}
  end
end

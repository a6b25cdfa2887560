defmodule Bank do
  def start_link do
    {:ok, _} = Agent.start_link(fn -> 0 end, name: Bank.Debit)
    Agent.start_link(fn -> 0 end, name: Bank.Credit)
  end

  def settle_debit, do: Agent.update(Bank.Debit, &(&1 - Agent.get(Bank.Credit, fn own -> own end)))

  def settle_credit do
    Agent.update(Bank.Credit, &(&1 - Agent.get(Bank.Debit, fn own -> own end)))
  end
end
